// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/hashtable.h>
#include <net/l3mdev.h>
#include <rdma/ib_addr.h>

#include "net/address.h"
#include "net/upper.h"

static DEFINE_HASHTABLE(addresses, 8);
static DEFINE_MUTEX(addresses_lock);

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

	guard(mutex)(&addresses_lock);
	hash_add_rcu(addresses, &address->link, ipv6_addr_hash(&address->addr));
	return 0;
}

int xroce_del_gid(const struct ib_gid_attr *attr, void **context)
{
	struct xroce_address *address = *context;

	xroce_report_port_event(to_xroce_hca(attr->device), attr->port_num, IB_EVENT_GID_CHANGE,
				XROCE_CAUSE_ADDRESS_REMOVED);
	guard(mutex)(&addresses_lock);
	hash_del_rcu(&address->link);
	kfree_rcu(address, rcu);
	return 0;
}

/* A link-local address belongs to one interface, and any other to one VRF. */
static bool in_scope(const struct xroce_address *address, struct net *net, int ifindex)
{
	if (address->ifindex == ifindex)
		return true;
	if (ipv6_addr_type(&address->addr) & IPV6_ADDR_LINKLOCAL)
		return false;
	return l3mdev_master_ifindex_by_index(net, address->ifindex) ==
	       l3mdev_master_ifindex_by_index(net, ifindex);
}

struct xroce_port *xroce_address_find(struct net *net, struct xroce_flow *flow)
{
	const struct xroce_address *address;

	hash_for_each_possible_rcu(addresses, address, link, ipv6_addr_hash(&flow->daddr)) {
		if (!ipv6_addr_equal(&address->addr, &flow->daddr) ||
		    !net_eq(read_pnet(&address->net), net) ||
		    !in_scope(address, net, flow->ifindex))
			continue;
		flow->ifindex = address->ifindex;
		flow->vlan_id = address->vlan_id;
		flow->port = address->port->num;
		return address->port;
	}
	return NULL;
}

const struct xroce_address *xroce_address_of(const struct xroce_port *port,
					     const struct xroce_flow *flow)
{
	const struct xroce_address *address, *found = NULL;

	hash_for_each_possible_rcu(addresses, address, link, ipv6_addr_hash(&flow->saddr))
		if (address->port == port && ipv6_addr_equal(&address->addr, &flow->saddr) &&
		    (!found || address->ifindex == flow->ifindex))
			found = address;
	return found;
}
