/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The transmit page pool. A block of pages is reused once the network has let go of it, because a
 * hardened kernel clears each new page, which costs more than filling it. Callers serialise.
 */
#ifndef XROCE_WIRE_TX_POOL_H
#define XROCE_WIRE_TX_POOL_H

#include <linux/skbuff.h>

/* This is enough for a whole send window of the longest packets. */
#define XROCE_TX_POOL_BLOCKS	20

/* A pool must start zeroed. */
struct xroce_tx_pool {
	struct page *blocks[XROCE_TX_POOL_BLOCKS];
	u32 filling;	/* the index of the block that has @room bytes left */
	u32 room;
};

/* Extends @skb by @len contiguous bytes, and returns them. Returns NULL without memory. */
void *xroce_tx_pool_put(struct xroce_tx_pool *pool, struct sk_buff *skb, u32 len);
void xroce_tx_pool_cleanup(struct xroce_tx_pool *pool);

#endif
