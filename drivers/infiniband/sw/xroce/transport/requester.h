/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Turns send requests into packets. PSNs here run through all 32 bits, and are
 * cut to 24 on the wire. Always @unacked <= @next <= @sent. On UC, a packet
 * counts as acknowledged once it is made.
 */
#ifndef XROCE_TRANSPORT_REQUESTER_H
#define XROCE_TRANSPORT_REQUESTER_H

#include "object/sgl.h"
#include "object/sq.h"
#include "transport/batch.h"

/* No two PSNs in flight are this far apart. */
#define XROCE_PSN_SPAN	256

struct xroce_qp;

struct xroce_requester {
	u32 unacked;		/* the oldest PSN without an acknowledgment */
	u32 next;		/* the next to send, perhaps again */
	u32 sent;		/* one past the highest ever sent */
	u32 cursor;		/* the request that @next belongs to */
	u32 ackreq_psn;		/* the last that asked for an acknowledgment */

	/* One past the last PSN of each request before @next that awaits its response. */
	DECLARE_BITMAP(read_ends, XROCE_PSN_SPAN);
	u8 num_reads;

	u8 retries;		/* used since the last progress */
	u8 rnr_retries;
	bool recovering;	/* @unacked is being sent again, because of a gap */
	bool peer_not_ready;	/* the last answer was an RNR NAK, and no timeout has followed */
	u64 waiting_since;	/* for @unacked, or 0 */
	u64 timeout_at;		/* 0 when not running */
	u64 rnr_until;		/* likewise */
	enum ib_wc_status error;	/* other than success: the oldest request's fate */
};

static inline bool xroce_psn_before(u32 a, u32 b)
{
	return (s32)(a - b) < 0;
}

static inline bool xroce_send_has_response(const struct xroce_cached_swqe *send)
{
	return send->traits & XROCE_ANSWERED;
}

void xroce_requester_start(struct xroce_qp *qp, u32 psn);
/* Returns true if another poll may have more to do. */
bool xroce_requester_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now);

/* Sends again from @psn on, if that is in flight. */
void xroce_requester_rewind(struct xroce_qp *qp, u32 psn);
/* Records progress up to, but without, @psn, which lies within the oldest request. */
void xroce_requester_advance(struct xroce_qp *qp, u32 psn);

/* Fails the oldest request, and with it the send queue. */
void xroce_requester_fail(struct xroce_qp *qp, enum ib_wc_status status);
/* Returns true if there may be more to flush. */
bool xroce_requester_flush(struct xroce_qp *qp);

struct xroce_sgl xroce_send_sgl(const struct xroce_qp *qp, const struct xroce_cached_swqe *send);
/* Adds the packet @hdr with its share of a send's or write's payload, from @offset on. */
int xroce_send_data(struct xroce_qp *qp, struct xroce_batch *batch,
		    const struct xroce_cached_swqe *send, struct xroce_header *hdr, u32 offset);

#endif
