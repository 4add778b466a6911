/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The requester: turns send WQEs into packets. Its PSNs use all 32 bits, and are cut to 24 on the
 * wire. It always holds that @unacked <= @next <= @sent. On UC and UD, a packet counts as
 * acknowledged once the interface has taken it.
 */
#ifndef XROCE_TRANSPORT_REQUESTER_H
#define XROCE_TRANSPORT_REQUESTER_H

#include "object/sgl.h"
#include "object/sq.h"
#include "transport/batch.h"
#include "transport/rtt.h"

struct xroce_qp;

/* Why the last poll has held the next packet back, if only time will change that. */
enum xroce_hold {
	XROCE_HOLD_NONE,
	XROCE_HOLD_PAGE,
	XROCE_HOLD_RATE,
};

struct xroce_requester {
	u32 unacked;	/* the oldest PSN without an acknowledgment */
	u32 next;	/* the next PSN to send, perhaps for a retry */
	u32 sent;	/* one past the highest PSN ever sent */
	u32 cursor;	/* the index of the WQE that @next belongs to */
	u32 ackreq_psn;	/* the last PSN that had AckReq set */

	/* While @resending, @next jumps from @resend_end to @resume. */
	u32 resend_end;
	u32 resume;
	bool resending;
	enum xroce_hold hold;

	/* A ring with the low bits of the end PSN of each outstanding read, atomic and flush. */
	u8 first_read;
	u8 num_reads;
	u16 read_ends[XROCE_RD_ATOMIC_CEILING];

	struct xroce_stopwatch stopwatch;
	enum ib_wc_status error;	/* unless it is success, the status for the oldest WQE */
};

static inline bool xroce_psn_before(u32 a, u32 b)
{
	return (s32)(a - b) < 0;
}

static inline u32 xroce_in_flight(const struct xroce_requester *req)
{
	return req->sent - req->unacked;
}

static inline bool xroce_send_has_response(const struct xroce_cached_swqe *send)
{
	return send->traits & XROCE_ANSWERED;
}

void xroce_requester_start(struct xroce_qp *qp, u32 psn);
/* Returns true if another poll may have more to do. */
bool xroce_requester_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now);

/* Whether the next WQE, @send, has to wait for earlier ones to complete. */
bool xroce_requester_must_wait(const struct xroce_qp *qp, const struct xroce_cached_swqe *send);

/* On UC and UD, completes what the last batch has sent. Its last @refused are made again. */
void xroce_requester_sent(struct xroce_qp *qp, u32 refused);
/* Sends the oldest @count PSNs again, whatever the window says, and then goes on where it was. */
void xroce_requester_resend(struct xroce_qp *qp, u32 count);
/* Sends again from @psn on, if that is in flight. */
void xroce_requester_rewind(struct xroce_qp *qp, u32 psn);
/* Records that all before @psn is acknowledged. @psn lies in the oldest WQE, or at its end. */
void xroce_requester_advance(struct xroce_qp *qp, u32 psn);

/* Fails the oldest WQE, and moves the QP to ERR, or to SQE if it is unreliable. */
void xroce_requester_fail(struct xroce_qp *qp, enum ib_wc_status status, enum xroce_reason reason);
/* Flushes some send WQEs. Returns true if there may be more. */
bool xroce_requester_flush(struct xroce_qp *qp);

struct xroce_sgl xroce_send_sgl(struct xroce_qp *qp, const struct xroce_cached_swqe *send);
/* Adds the packet @hdr with its share of a send's or write's payload, from @offset on. */
int xroce_send_data(struct xroce_qp *qp, struct xroce_batch *batch,
		    const struct xroce_cached_swqe *send, struct xroce_header *hdr, u32 offset);

/* Returns true, and holds the next packet back, if the rate limit does not allow it yet. */
bool xroce_requester_too_early(struct xroce_qp *qp, u64 now);
/* Charges the rate limit for the packet that was added last. */
void xroce_requester_charge(struct xroce_qp *qp, const struct xroce_batch *batch, u64 now);

/* Does what xroce_sq_fetch() does for a WQE that is to be sent, and asks the injection rules. */
struct xroce_cached_swqe *xroce_requester_fetch(struct xroce_qp *qp);

/* Whether a NAK that ends the connection gives @status. */
static inline bool xroce_status_is_remote(int status)
{
	return status >= IB_WC_REM_INV_REQ_ERR && status <= IB_WC_REM_OP_ERR;
}

#endif
