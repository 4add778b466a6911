/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The packets that one poll of a QP hands to its runner. They share one flow. */
#ifndef XROCE_TRANSPORT_BATCH_H
#define XROCE_TRANSPORT_BATCH_H

#include "object/sgl.h"
#include "wire/frame.h"

/* These bound the work that a QP does in one hold of its lock. */
#define XROCE_BATCH		64
#define XROCE_BATCH_BYTES	(SZ_64K + XROCE_MAX_PACKET_LEN)

/* Too large for the stack. Starts zeroed. */
struct xroce_batch {
	struct xroce_flow flow;
	bool standby;		/* the path is probably dead, and nothing waits for these */
	u32 count;
	u32 used;		/* of @buffer */
	struct xroce_tx_desc descs[XROCE_BATCH];
	u8 buffer[XROCE_BATCH_BYTES] __aligned(8);	/* headers, and copied payloads */
};

static inline bool xroce_batch_has_room(const struct xroce_batch *batch)
{
	return batch->count < XROCE_BATCH &&
	       batch->used + XROCE_MAX_PACKET_LEN <= XROCE_BATCH_BYTES;
}

/* Each of these three adds one packet, for which there must be room. */

/* @payload may be NULL if there is none. */
void xroce_batch_add(struct xroce_batch *batch, const struct xroce_header *hdr,
		     const void *payload);
/* The payload is at @offset in @sgl. After an error, which is the list's, nothing is added. */
int xroce_batch_add_copy(struct xroce_batch *batch, const struct xroce_header *hdr,
			 const struct xroce_sgl *sgl, u32 offset);
/* The same, for memory that stays as it is until the batch is cleared. */
int xroce_batch_add_zerocopy(struct xroce_batch *batch, const struct xroce_header *hdr,
			     const struct xroce_sgl *sgl, u32 offset);

void xroce_batch_clear(struct xroce_batch *batch);

#endif
