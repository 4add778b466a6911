/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Memory for outgoing packets. A block is used again once the network has let go
 * of it, because a hardened kernel would clear each new one, at more than the
 * cost of filling it. Callers serialise.
 */
#ifndef XROCE_WIRE_STOCK_H
#define XROCE_WIRE_STOCK_H

#include <linux/skbuff.h>

/* Enough for a whole window of the longest packets. */
#define XROCE_STOCK_BLOCKS	20

/* Starts zeroed. */
struct xroce_stock {
	struct page *blocks[XROCE_STOCK_BLOCKS];
	u32 filling;		/* the block that @room is left in */
	u32 room;
};

/* Makes @skb longer by one packet's @len bytes, in one piece. Returns NULL without memory. */
void *xroce_stock_put(struct xroce_stock *stock, struct sk_buff *skb, u32 len);
void xroce_stock_cleanup(struct xroce_stock *stock);

#endif
