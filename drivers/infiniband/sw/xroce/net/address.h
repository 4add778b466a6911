/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The addresses of all ports, as the core's GID tables have them. */
#ifndef XROCE_NET_ADDRESS_H
#define XROCE_NET_ADDRESS_H

#include "device/device.h"
#include "wire/frame.h"

/* Constant, and read under RCU. */
struct xroce_address {
	struct hlist_node link;
	struct in6_addr addr;
	possible_net_t net;
	int ifindex;
	u16 vlan_id;
	u8 gid_index;
	struct xroce_port *port;
	struct rcu_head rcu;
};

void xroce_address_add(struct xroce_address *address);
/* The caller frees @address after a grace period. */
void xroce_address_del(struct xroce_address *address);

/*
 * Finds the port in @net that has @flow's destination, and makes it the flow's
 * own end. On entry @flow->ifindex is an interface in the address's scope.
 */
struct xroce_port *xroce_address_find(struct net *net, struct xroce_flow *flow);

/* Finds @flow's source on @port: on the flow's interface, or else on one that has replaced it. */
const struct xroce_address *xroce_address_of(const struct xroce_port *port,
					     const struct xroce_flow *flow);

static inline bool xroce_address_is_unicast(const struct in6_addr *addr)
{
	if (ipv6_addr_v4mapped(addr))
		return addr->s6_addr32[3] && !ipv4_is_multicast(addr->s6_addr32[3]);
	return !ipv6_addr_any(addr) && !ipv6_addr_is_multicast(addr);
}

#endif
