/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The table in which packets find the port that has an address. port/gid.c fills it. */
#ifndef XROCE_NET_ADDRESS_H
#define XROCE_NET_ADDRESS_H

#include "device/device.h"
#include "wire/frame.h"

/* One GID of a port. It never changes, and is read under RCU. */
struct xroce_address {
	struct hlist_node link;
	struct list_head port_link;
	struct in6_addr addr;
	possible_net_t net;
	u64 netns;	/* as in struct xroce_flow */
	int ifindex;
	u16 vlan_id;
	u8 gid_index;
	struct xroce_port *port;
	struct rcu_head rcu;

	/* These are port/container.c's, and are used only if @netns is set. */
	struct xroce_routes __percpu *routes;
	struct list_head container_link;
};

void xroce_address_add(struct xroce_address *address);
/* The caller frees @address after a grace period. */
void xroce_address_del(struct xroce_address *address);

/*
 * Finds the port in @net that has @flow's destination address, and fills in the flow's local
 * interface, VLAN and port. On entry, @flow->ifindex is an interface in the address's scope.
 */
struct xroce_port *xroce_address_find(struct net *net, struct xroce_flow *flow);

/* Finds @flow's source address on @port: in the flow's namespace, if possible on its interface. */
const struct xroce_address *xroce_address_of(const struct xroce_port *port,
					     const struct xroce_flow *flow);

static inline bool xroce_address_is_unicast(const struct in6_addr *addr)
{
	if (ipv6_addr_v4mapped(addr))
		return addr->s6_addr32[3] && !ipv4_is_multicast(addr->s6_addr32[3]);
	return !ipv6_addr_any(addr) && !ipv6_addr_is_multicast(addr);
}

#endif
