/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The packets that one poll of a QP hands to its runner. They share one flow. */
#ifndef XROCE_TRANSPORT_BATCH_H
#define XROCE_TRANSPORT_BATCH_H

#include "wire/frame.h"
#include "wire/packet.h"

/* Bounds the work that a QP does in one hold of its lock. */
#define XROCE_BATCH	16

struct xroce_batch {
	struct xroce_flow flow;
	struct sk_buff_head packets;
	bool tentative;		/* the path is probably dead, and nothing waits for these */
	bool out_of_memory;
};

static inline bool xroce_batch_has_room(const struct xroce_batch *batch)
{
	return skb_queue_len(&batch->packets) < XROCE_BATCH && !batch->out_of_memory;
}

/* Adds @skb if filling it gave no error, and frees it otherwise. Returns @err. */
static inline int xroce_batch_add(struct xroce_batch *batch, struct sk_buff *skb, int err)
{
	if (!err) {
		__skb_queue_tail(&batch->packets, skb);
		return 0;
	}
	kfree_skb(skb);
	batch->out_of_memory |= err == -ENOMEM;
	return err;
}

/* Adds a packet without a payload. Returns 0 or -ENOMEM. */
static inline int xroce_batch_add_header(struct xroce_batch *batch, const struct xroce_header *hdr)
{
	struct sk_buff *skb = xroce_packet_alloc(hdr);

	return xroce_batch_add(batch, skb, skb ? 0 : -ENOMEM);
}

#endif
