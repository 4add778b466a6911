/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The packets that one poll of a QP hands to its runner. They share one flow. */
#ifndef XROCE_TRANSPORT_BATCH_H
#define XROCE_TRANSPORT_BATCH_H

#include "object/sgl.h"
#include "wire/frame.h"

/* These bound the work that a QP does in one hold of its lock. */
#define XROCE_BATCH		64
#define XROCE_BATCH_BYTES	(SZ_64K + XROCE_MAX_PACKET_LEN)

/* A batch is too large for the stack. It must start zeroed. */
struct xroce_batch {
	struct xroce_flow flow;
	struct xroce_qp *next_qp;	/* another QP that needs a poll after this one, or NULL */
	struct xroce_association *association;	/* one whose deadline has changed, or NULL */
	u32 limit;	/* the packets that the interface has room for, up to XROCE_BATCH */
	u32 count;
	u32 used;	/* bytes of @buffer */
	struct xroce_tx_desc descs[XROCE_BATCH];
	u8 buffer[XROCE_BATCH_BYTES] __aligned(8);	/* headers, and copied payloads */
};

static inline bool xroce_batch_has_room(const struct xroce_batch *batch)
{
	return batch->count < batch->limit &&
	       batch->used + XROCE_MAX_PACKET_LEN <= XROCE_BATCH_BYTES;
}

/* Each of these three functions adds one packet. The batch must have room for it. */

/* Copies the payload from @payload, which is NULL if there is none. */
void xroce_batch_add(struct xroce_batch *batch, const struct xroce_header *hdr,
		     const void *payload);
/* Copies the payload from @offset in @sgl. Returns an error of object/sgl.h, with nothing added. */
int xroce_batch_add_copy(struct xroce_batch *batch, const struct xroce_header *hdr,
			 const struct xroce_sgl *sgl, u32 offset);
/* Points at the payload if it can. The memory must not change until the batch is cleared. */
int xroce_batch_add_zerocopy(struct xroce_batch *batch, const struct xroce_header *hdr,
			     const struct xroce_sgl *sgl, u32 offset);

/* Sets AckReq in the packet that was added last. */
void xroce_batch_ask_for_ack(struct xroce_batch *batch);

void xroce_batch_clear(struct xroce_batch *batch);

#endif
