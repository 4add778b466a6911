// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/l3mdev.h>

#include "net/address.h"
#include "net/backup.h"
#include "net/discover.h"
#include "net/routing.h"

static bool is_link_local(const struct in6_addr *addr)
{
	return !ipv6_addr_v4mapped(addr) && ipv6_addr_type(addr) & IPV6_ADDR_LINKLOCAL;
}

static bool is_loopback(const struct in6_addr *addr)
{
	return ipv6_addr_v4mapped(addr) ? ipv4_is_loopback(addr->s6_addr32[3]) :
					  ipv6_addr_loopback(addr);
}

/* The greatest is offered. Returns 0 for an address that the connections of @home must not use. */
static u32 merit(const struct xroce_address *address, const struct xroce_flow *home)
{
	struct net *net = read_pnet(&address->net);

	if (address->netns || is_loopback(&address->addr) ||
	    (is_link_local(&address->addr) && !is_link_local(&home->saddr)) ||
	    l3mdev_master_ifindex_by_index(net, address->ifindex) !=
	    l3mdev_master_ifindex_by_index(net, home->ifindex))
		return 0;
	return ipv6_addr_equal(&address->addr, &home->saddr) << 11 |
	       !is_link_local(&address->addr) << 10 |
	       (address->vlan_id == READ_ONCE(home->vlan_id)) << 9 | (256 - address->gid_index);
}

void xroce_own_addresses(const struct xroce_net_peer *peer, struct xroce_addresses *addresses)
{
	const struct xroce_flow *home = xroce_home(&peer->association);
	const struct xroce_backup_rule *rule = xroce_backup_find(peer->dev, home);
	const struct xroce_address *address;
	u32 num;

	if (!rule)
		return;
	if (!xroce_rule_is_auto(rule)) {
		addresses->of[rule->flow.port - 1][!xroce_flow_is_ipv4(&rule->flow)] =
			rule->flow.saddr;
		return;
	}
	rdma_for_each_port(&peer->dev->ibdev, num) {
		u32 best[2] = {};

		list_for_each_entry_rcu(address, &xroce_dev_port(peer->dev, num)->addresses,
					port_link) {
			bool ipv6 = !ipv6_addr_v4mapped(&address->addr);
			u32 own = merit(address, home);

			if (own <= best[ipv6])
				continue;
			best[ipv6] = own;
			addresses->of[num - 1][ipv6] = address->addr;
		}
	}
}

static void offer(struct xroce_net_peer *peer, u32 slot, struct xroce_flow flow)
{
	const struct xroce_address *own = xroce_address_of(xroce_dev_port(peer->dev, flow.port),
							   &flow);

	if (own) {
		flow.ifindex = own->ifindex;
		flow.vlan_id = own->vlan_id;
	}
	if (own || slot == XROCE_NAMED_SLOT)
		xroce_association_offer(&peer->association, slot, &flow, own ? own->gid_index : 0);
}

/* Without a route, the pair keeps the path that it had, whose heartbeats show what is wrong. */
static void pair_ports(struct xroce_net_peer *peer, u32 num, const struct in6_addr *own,
		       u32 peer_num, const struct in6_addr *others)
{
	struct xroce_flow flow = { .port = num };
	int ipv6;

	for (ipv6 = 0; ipv6 < 2; ipv6++) {
		flow.saddr = own[ipv6];
		flow.daddr = others[ipv6];
		if (xroce_address_is_unicast(&flow.saddr) &&
		    xroce_address_is_unicast(&flow.daddr) && !is_loopback(&flow.daddr) &&
		    xroce_flow_is_ipv4(&flow) != ipv6 &&
		    is_link_local(&flow.saddr) == is_link_local(&flow.daddr) &&
		    xroce_flow_is_routed(xroce_dev_port(peer->dev, num), &flow))
			return offer(peer, XROCE_PORTS_SLOT(num, peer_num), flow);
	}
}

static noinline_for_stack void pair_all_ports(struct xroce_net_peer *peer)
{
	struct xroce_association *association = &peer->association;
	struct xroce_addresses own = {}, others;
	u32 num, peer_num, peer_home;

	scoped_guard(spinlock, &association->lock) {
		others = association->peer_addresses;
		peer_home = association->peer_home_port;
	}
	xroce_own_addresses(peer, &own);
	rdma_for_each_port(&peer->dev->ibdev, num)
		for (peer_num = 1; peer_num <= XROCE_MAX_PORTS; peer_num++)
			if (num != xroce_home(association)->port || peer_num != peer_home)
				pair_ports(peer, num, own.of[num - 1], peer_num,
					   others.of[peer_num - 1]);
}

void xroce_discover(struct xroce_net_peer *peer)
{
	struct xroce_association *association = &peer->association;
	const struct xroce_flow *home = xroce_home(association);
	const struct xroce_backup_rule *rule = xroce_backup_find(peer->dev, home);

	offer(peer, XROCE_HOME_SLOT, *home);
	if (!rule)
		return;
	if (xroce_rule_is_auto(rule)) {
		xroce_association_withdraw(association, BIT(XROCE_NAMED_SLOT));
		pair_all_ports(peer);
		return;
	}
	xroce_association_withdraw(association, GENMASK(XROCE_SLOTS - 1, XROCE_PORTS_SLOT(1, 1)));
	if (!xroce_flows_equal(&rule->flow, home))
		offer(peer, XROCE_NAMED_SLOT, rule->flow);
}

/* Copies out the path in @slot. @detoured: it has failed, and datagrams reach the peer even so. */
static bool get_path(struct xroce_association *association, u32 slot, struct xroce_flow *flow,
		     bool *detoured)
{
	bool offered;

	spin_lock(&association->lock);
	offered = association->offered & BIT(slot);
	*flow = association->slots[slot].flow;
	*detoured = slot == XROCE_HOME_SLOT &&
		    xroce_association_detour(association, IB_MTU_256) != XROCE_HOME_SLOT;
	spin_unlock(&association->lock);
	return offered;
}

void xroce_keep_neighbours(struct xroce_net_peer *peer)
{
	struct xroce_router router;
	struct net_device *netdev;
	struct xroce_port *port;
	struct xroce_flow flow;
	struct dst_entry *dst;
	bool detoured;
	u32 slot;

	for (slot = 0; slot < XROCE_SLOTS; slot++) {
		if (!get_path(&peer->association, slot, &flow, &detoured))
			continue;
		/* An interface without a carrier still has its routes. */
		port = xroce_dev_port(peer->dev, flow.port);
		netdev = rcu_dereference(port->netdev);
		if (!netdev || !xroce_router_init(&router, port, netdev, &flow))
			continue;
		dst = xroce_route_cached(&router, &flow);
		if (dst)
			xroce_dmac_keep(&peer->dmacs[slot], dst, &flow, detoured);
	}
}
