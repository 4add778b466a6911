/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Memory for outgoing packets. A block is used again once the network has let go
 * of it, because a hardened kernel would clear each new one, at more than the
 * cost of filling it. Callers serialise.
 */
#ifndef XROCE_WIRE_TX_POOL_H
#define XROCE_WIRE_TX_POOL_H

#include <linux/skbuff.h>

/* Enough for a whole window of the longest packets. */
#define XROCE_TX_POOL_BLOCKS	20

/* Starts zeroed. */
struct xroce_tx_pool {
	struct page *blocks[XROCE_TX_POOL_BLOCKS];
	u32 filling;		/* the block that @room is left in */
	u32 room;
};

/* Makes @skb longer by one packet's @len bytes, in one piece. Returns NULL without memory. */
void *xroce_tx_pool_put(struct xroce_tx_pool *pool, struct sk_buff *skb, u32 len);
void xroce_tx_pool_cleanup(struct xroce_tx_pool *pool);

#endif
