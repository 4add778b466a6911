/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The MAC address of a route's next hop, which is in its neighbour entry. */
#ifndef XROCE_NET_DMAC_H
#define XROCE_NET_DMAC_H

#include "wire/frame.h"

/* Whether a packet can leave by @dst without waiting for ARP or ND. */
bool xroce_dmac_is_known(struct dst_entry *dst, const struct xroce_flow *flow);

/*
 * If the neighbour entry has no address, puts @mac there. Linux still resolves the neighbour before
 * it sends anything to it.
 *
 * rdma_cm reports UNREACHABLE when the neighbour entry of a connection's peer changes while it
 * holds another MAC address than the one that was resolved. A new entry holds zeros, so a failed
 * ARP or ND exchange would end the connection. With the old address in the entry, it does not.
 */
void xroce_restore_dmac(struct dst_entry *dst, const struct xroce_flow *flow, const u8 *mac);

#endif
