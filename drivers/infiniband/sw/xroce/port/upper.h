/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The core gives a port the addresses of all interfaces above its own, in any namespace. If one
 * of those is a port too, as a container's macvlan may be, two devices would have the same GID, and
 * rdma_cm would take the older. So an address belongs only to the nearest port at or below it.
 */
#ifndef XROCE_PORT_UPPER_H
#define XROCE_PORT_UPPER_H

#include "device/device.h"

/* Whether the addresses of @netdev, which the core offers to @port, belong to that port. */
bool xroce_upper_belongs(const struct xroce_port *port, struct net_device *netdev);

/*
 * Has the ports below @port drop the GIDs that are now its own. Needs RTNL and a registered device.
 */
void xroce_upper_claim_gids(const struct xroce_port *port);
/* Gives those GIDs back, once @netdev is no longer a port. Needs RTNL. */
void xroce_upper_return_gids(struct net_device *netdev);

#endif
