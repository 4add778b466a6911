// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/hashtable.h>
#include <net/l3mdev.h>

#include "net/address.h"

static DEFINE_HASHTABLE(addresses, 8);
static DEFINE_MUTEX(addresses_lock);

void xroce_address_add(struct xroce_address *address)
{
	guard(mutex)(&addresses_lock);
	hash_add_rcu(addresses, &address->link, ipv6_addr_hash(&address->addr));
	list_add_tail_rcu(&address->port_link, &address->port->addresses);
}

void xroce_address_del(struct xroce_address *address)
{
	guard(mutex)(&addresses_lock);
	hash_del_rcu(&address->link);
	list_del_rcu(&address->port_link);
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
		flow->netns = address->netns;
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
		if (address->port == port && address->netns == flow->netns &&
		    ipv6_addr_equal(&address->addr, &flow->saddr) &&
		    (!found || address->ifindex == flow->ifindex))
			found = address;
	return found;
}
