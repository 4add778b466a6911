/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Responder resources, and the packets that the responder owes its peer: first the responses to
 * reads, atomics and flushes, oldest first, and then at most one ACK or NAK. A responder that has
 * just failed still sends them, so that the peer learns which request was wrong.
 */
#ifndef XROCE_TRANSPORT_RESP_RES_H
#define XROCE_TRANSPORT_RESP_RES_H

#include "object/profile.h"
#include "transport/batch.h"
#include "transport/responder.h"

struct xroce_qp;

/* One read, atomic or flush. It is kept after its response, in case the peer retries it. */
struct xroce_resp_res {
	u32 psn;
	u32 packets;
	u32 msn;
	u32 kind : 30;		/* one of the traits in XROCE_ANSWERED */
	u32 postponed : 1;	/* a response has had to wait for a page */
	u32 answered : 1;	/* its last packet has been made at least once */
	struct xroce_srq_id srq;

	/* The PSN of the latest request or retry, and how many packets have been made for that. */
	u32 asked_psn;
	u32 done;
	union {
		struct xroce_sge source;	/* the memory that a read names */
		u64 original;
	};
};

struct xroce_resp_res_table {
	u32 size;	/* a power of two */
	struct xroce_resp_res slot[];
};

struct xroce_responses {
	u32 count;	/* resources ever added; the next goes in slot[count % size] */
	DECLARE_BITMAP(pending, XROCE_RD_ATOMIC_CEILING);	/* slots with packets to make */
	bool ack_pending;
	bool cancelled;	/* a response that a full queue refuses is not made again */
	u8 nak;		/* the syndrome of the pending or last NAK, or 0 after an ACK */
	u8 nak_reason;
};

static inline bool xroce_responses_pending(const struct xroce_responses *responses)
{
	return !bitmap_empty(responses->pending, XROCE_RD_ATOMIC_CEILING);
}

/* Allocates a table for a max_dest_rd_atomic of @depth. Free it with kfree(). May sleep. */
struct xroce_resp_res_table *xroce_resp_res_alloc(u32 depth);

/* Leaves the QP with the larger of its own table and @table, and returns the other. */
struct xroce_resp_res_table *xroce_resp_res_grow(struct xroce_qp *qp,
						 struct xroce_resp_res_table *table);

/*
 * Whether a read before @psn waits for a page, and has to be asked for again. The connection must
 * not end for a later request's error until then, or the requester would never learn of that.
 */
bool xroce_read_is_postponed(const struct xroce_qp *qp, u32 psn);

bool xroce_resp_res_available(const struct xroce_qp *qp);
/* Queues the response to the request that the responder is carrying out. */
void xroce_resp_res_add(struct xroce_qp *qp, const struct xroce_header *hdr, u64 original);

/* Cancels any NAK, since the expected packet has come, and queues an ACK if @ackreq is set. */
void xroce_queue_ack(struct xroce_qp *qp, bool ackreq);
void xroce_queue_nak(struct xroce_qp *qp, u8 syndrome, enum xroce_reason reason);
/*
 * Answers a duplicate request. A send or write is only acknowledged again (IBA C9-105), an atomic
 * gets its saved result, and a read is carried out again.
 */
void xroce_answer_duplicate(struct xroce_qp *qp, const struct xroce_header *hdr);
/* Drops the responses that have not been made yet. */
void xroce_responses_cancel(struct xroce_qp *qp);

void xroce_responses_poll(struct xroce_qp *qp, struct xroce_batch *batch);
void xroce_response_refused(struct xroce_qp *qp, const struct xroce_tx_desc *desc);

#endif
