/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Route lookups. Each port caches recent routes for each CPU, and so does each address that it has
 * in another namespace. QPs and address handles hold none, so all routes can be freed when the
 * interface or the namespace goes.
 */
#ifndef XROCE_NET_ROUTING_H
#define XROCE_NET_ROUTING_H

#include "device/device.h"
#include "wire/frame.h"

struct xroce_routes __percpu *xroce_routes_alloc(void);
void xroce_routes_free(struct xroce_routes __percpu *routes);

/* Where a flow's routes come from. It stays valid until the RCU section ends. */
struct xroce_router {
	struct xroce_port *port;
	struct net *net;
	struct xroce_routes __percpu *cache;
};

/* @netdev is the port's interface. Returns false if the flow's namespace has lost the address. */
bool xroce_router_init(struct xroce_router *router, struct xroce_port *port,
		       const struct net_device *netdev, const struct xroce_flow *flow);
/* Returns a route that stays valid until the caller's run ends, or NULL. */
struct dst_entry *xroce_route_cached(const struct xroce_router *router,
				     const struct xroce_flow *flow);

/* Fills in @flow from an address vector and its checked source GID. Safe in any context. */
int xroce_flow_init(struct xroce_flow *flow, const struct rdma_ah_attr *av,
		    const struct ib_gid_attr *sgid);
/* Checks that @flow has a route, and takes the route's hop limit. Starts no ARP or ND. */
int xroce_flow_resolve(struct xroce_dev *dev, struct xroce_flow *flow);
/* Whether the routing table leads from @flow's source, on @port, to its destination. Needs RCU. */
bool xroce_flow_is_routed(struct xroce_port *port, const struct xroce_flow *flow);
/* Sets the source to the address of @port that the routing table prefers. Needs RCU. */
bool xroce_flow_choose_source(struct xroce_port *port, struct xroce_flow *flow);

#endif
