/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What the responder owes its peer: the responses to reads, atomics and flushes,
 * oldest first, and after them at most one ACK or NAK. A responder that has just failed
 * still sends them, so that the peer learns which request was at fault.
 */
#ifndef XROCE_TRANSPORT_RESP_RES_H
#define XROCE_TRANSPORT_RESP_RES_H

#include "object/limits.h"
#include "transport/batch.h"
#include "transport/responder.h"

struct xroce_qp;

/* A request that has a response. It is kept after it was answered, in case it is repeated. */
struct xroce_resp_res {
	u32 psn;
	u32 packets;
	u32 msn;
	u32 kind : 31;		/* one of XROCE_ANSWERED */
	u32 answered : 1;	/* in full, at least once */
	struct xroce_srq_id srq;

	/* The latest request for it, and how many of its packets have been made. */
	u32 asked_psn;
	u32 done;
	union {
		struct xroce_sge source;	/* of a read */
		u64 original;
	};
};

struct xroce_resp_res_table {
	u32 size;		/* a power of two */
	struct xroce_resp_res slot[];
};

struct xroce_responses {
	u32 count;		/* ever added; the next goes in slot[count % size] */
	DECLARE_BITMAP(pending, XROCE_RD_ATOMIC_CEILING);	/* the slots with packets to make */
	bool ack_pending;
	bool cancelled;		/* so a response that was refused is not made again */
	u8 nak;			/* the syndrome, if the pending or else last one is a NAK */
};

/* Enough for a max_dest_rd_atomic of @depth, to be kfree()d. May sleep. */
struct xroce_resp_res_table *xroce_resp_res_alloc(u32 depth);

/* Leaves the QP with the larger of its own slots and @table, and returns the others. */
struct xroce_resp_res_table *xroce_resp_res_grow(struct xroce_qp *qp,
						 struct xroce_resp_res_table *table);

bool xroce_resp_res_available(const struct xroce_qp *qp);
/* Queues the response to the request that the responder is carrying out. */
void xroce_resp_res_add(struct xroce_qp *qp, const struct xroce_header *hdr, u64 original);

/* The expected packet has come, which outdates any NAK. */
void xroce_queue_ack(struct xroce_qp *qp, bool ackreq);
void xroce_queue_nak(struct xroce_qp *qp, u8 syndrome);
/* Answers a duplicate request, without carrying out anything but a read. */
void xroce_answer_duplicate(struct xroce_qp *qp, const struct xroce_header *hdr);
/* Drops the responses that have not been made. */
void xroce_responses_cancel(struct xroce_qp *qp);

void xroce_responses_poll(struct xroce_qp *qp, struct xroce_batch *batch);
void xroce_response_refused(struct xroce_qp *qp, const struct xroce_tx_desc *desc);

#endif
