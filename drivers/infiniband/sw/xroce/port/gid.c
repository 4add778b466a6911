// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <rdma/ib_addr.h>

#include "net/address.h"
#include "port/gid.h"
#include "port/upper.h"

int xroce_add_gid(const struct ib_gid_attr *attr, void **context)
{
	/* The core holds the GID table's lock. */
	struct net_device *netdev = rcu_dereference_protected(attr->ndev, true);
	struct xroce_port *port = xroce_dev_port(to_xroce_dev(attr->device), attr->port_num);
	struct xroce_address *address;

	if (!xroce_upper_belongs(port, netdev))
		return -EADDRINUSE;
	address = kzalloc(sizeof(*address), GFP_KERNEL);
	if (!address)
		return -ENOMEM;
	memcpy(&address->addr, &attr->gid, sizeof(address->addr));
	write_pnet(&address->net, dev_net(netdev));
	address->ifindex = netdev->ifindex;
	address->vlan_id = rdma_vlan_dev_vlan_id(netdev);
	address->gid_index = attr->index;
	address->port = port;
	*context = address;
	xroce_report_port_event(to_xroce_hca(attr->device), attr->port_num, IB_EVENT_GID_CHANGE,
				XROCE_CAUSE_ADDRESS_ADDED);
	xroce_address_add(address);
	return 0;
}

int xroce_del_gid(const struct ib_gid_attr *attr, void **context)
{
	struct xroce_address *address = *context;

	xroce_report_port_event(to_xroce_hca(attr->device), attr->port_num, IB_EVENT_GID_CHANGE,
				XROCE_CAUSE_ADDRESS_REMOVED);
	xroce_address_del(address);
	kfree_rcu(address, rcu);
	return 0;
}
