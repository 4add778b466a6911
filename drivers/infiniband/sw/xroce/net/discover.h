/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Finds an association's standby paths. A rule that names a path gives that one. Otherwise each
 * echo lists one address of each family for each of the peer's ports, and a pair of ports makes a
 * path if the routing table leads from the one to the other. Both ends choose alike, and so agree.
 *
 * Everything here runs within a run.
 */
#ifndef XROCE_NET_DISCOVER_H
#define XROCE_NET_DISCOVER_H

#include "net/peer.h"

/* Fills in the addresses that this device offers to @peer. @addresses must be zeroed. */
void xroce_own_addresses(const struct xroce_net_peer *peer, struct xroce_addresses *addresses);
/* Offers the association the paths that the rules, addresses and routes now allow. */
void xroce_discover(struct xroce_net_peer *peer);
/* Keeps rdma_cm from noticing a failed path by its neighbour entry: see net/dmac.h. */
void xroce_keep_neighbours(struct xroce_net_peer *peer);

#endif
