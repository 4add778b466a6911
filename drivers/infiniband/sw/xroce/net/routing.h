/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Routes. Each port remembers recent ones for each CPU, so QPs and address
 * handles hold none, and all of them can go with the port's interface.
 */
#ifndef XROCE_NET_ROUTING_H
#define XROCE_NET_ROUTING_H

#include "device/device.h"
#include "wire/frame.h"

struct xroce_routes __percpu *xroce_routes_alloc(void);
void xroce_routes_free(struct xroce_routes __percpu *routes);

/* Within a run, until the end of which the route stays good. May return NULL. */
struct dst_entry *xroce_route_cached(struct xroce_port *port, struct net *net,
				     const struct xroce_flow *flow);

/* Fills in the flow from a checked source GID. Any context. */
int xroce_flow_init(struct xroce_flow *flow, const struct rdma_ah_attr *av,
		    const struct ib_gid_attr *sgid);
/* Checks that there is a route, and takes its hop limit. Asks for no neighbour. */
int xroce_flow_resolve(struct xroce_dev *dev, struct xroce_flow *flow);
/* Sets the source to the address of @port that the routing table prefers. Under RCU. */
bool xroce_flow_choose_source(struct xroce_port *port, struct xroce_flow *flow);

#endif
