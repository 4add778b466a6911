/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Reaches a peer on a path that may be dead, without a search for its link address.
 * When such a search fails, rdma_cm tells each connection to the peer that it is unreachable.
 */
#ifndef XROCE_NET_TENTATIVE_H
#define XROCE_NET_TENTATIVE_H

#include "wire/frame.h"

/* Whether sending by @dst would start that search. One for a gateway does no harm. Under RCU. */
bool xroce_peer_is_unresolved(struct dst_entry *dst, const struct xroce_flow *flow);
/* Sends a framed packet to the link's broadcast address. Returns as dev_queue_xmit() does. */
int xroce_broadcast_frame(struct net_device *netdev, bool ipv4, struct sk_buff *skb);

#endif
