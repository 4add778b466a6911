// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <rdma/ib_addr.h>

#include "net/address.h"
#include "port/container.h"
#include "port/gid.h"
#include "port/upper.h"

static int add_address(struct xroce_address *address, const struct net_device *netdev)
{
	struct net *net;
	int err;

	/* The interface may be moving to another namespace. Its GIDs are then deleted soon. */
	scoped_guard(rcu) {
		net = dev_net(netdev);
		write_pnet(&address->net, net);
		address->netns = xroce_port_netns(address->port, net);
		if (address->netns && !maybe_get_net(net))
			return -ENODEV;
	}
	if (!address->netns) {
		xroce_address_add(address);
		return 0;
	}
	err = xroce_container_add(address);
	put_net(net);
	return err;
}

int xroce_add_gid(const struct ib_gid_attr *attr, void **context)
{
	/* The core holds the GID table's lock. */
	struct net_device *netdev = rcu_dereference_protected(attr->ndev, true);
	struct xroce_port *port = xroce_dev_port(to_xroce_dev(attr->device), attr->port_num);
	struct xroce_address *address;
	int err;

	if (!xroce_upper_belongs(port, netdev))
		return -EADDRINUSE;
	address = kzalloc(sizeof(*address), GFP_KERNEL);
	if (!address)
		return -ENOMEM;
	memcpy(&address->addr, &attr->gid, sizeof(address->addr));
	address->ifindex = netdev->ifindex;
	address->vlan_id = rdma_vlan_dev_vlan_id(netdev);
	address->gid_index = attr->index;
	address->port = port;
	err = add_address(address, netdev);
	if (err) {
		kfree(address);
		return err;
	}
	*context = address;
	xroce_report_port_event(to_xroce_hca(attr->device), attr->port_num, IB_EVENT_GID_CHANGE,
				XROCE_CAUSE_ADDRESS_ADDED);
	return 0;
}

int xroce_del_gid(const struct ib_gid_attr *attr, void **context)
{
	struct xroce_address *address = *context;

	xroce_report_port_event(to_xroce_hca(attr->device), attr->port_num, IB_EVENT_GID_CHANGE,
				XROCE_CAUSE_ADDRESS_REMOVED);
	if (address->netns)
		xroce_container_del(address);
	else
		xroce_address_del(address);
	kfree_rcu(address, rcu);
	return 0;
}
