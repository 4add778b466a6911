/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Route lookups. Each port caches recent routes for each CPU. QPs and address handles hold none, so
 * all routes can be freed when the port's interface goes.
 */
#ifndef XROCE_NET_ROUTING_H
#define XROCE_NET_ROUTING_H

#include "device/device.h"
#include "wire/frame.h"

struct xroce_routes __percpu *xroce_routes_alloc(void);
void xroce_routes_free(struct xroce_routes __percpu *routes);

/* Returns a route that stays valid until the caller's run ends, or NULL. */
struct dst_entry *xroce_route_cached(struct xroce_port *port, struct net *net,
				     const struct xroce_flow *flow);

/* Fills in @flow from an address vector and its checked source GID. Safe in any context. */
int xroce_flow_init(struct xroce_flow *flow, const struct rdma_ah_attr *av,
		    const struct ib_gid_attr *sgid);
/* Checks that @flow has a route, and takes the route's hop limit. Starts no ARP or ND. */
int xroce_flow_resolve(struct xroce_dev *dev, struct xroce_flow *flow);
/* Sets the source to the address of @port that the routing table prefers. Needs RCU. */
bool xroce_flow_choose_source(struct xroce_port *port, struct xroce_flow *flow);

#endif
