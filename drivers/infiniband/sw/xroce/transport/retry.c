// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/failover.h"
#include "transport/retry.h"

#define TIMEOUT_UNIT		4096ULL
#define RNR_RETRY_FOREVER	7

/* Software cannot answer as fast as the shortest timer values ask, and must not spin on them. */
#define MIN_TIMEOUT		(1ULL * NSEC_PER_MSEC)
#define MIN_RNR_DELAY		(100 * NSEC_PER_USEC)

static void go_back(struct xroce_qp *qp)
{
	qp->req.timeout_at = 0;
	qp->req.recovering = false;
	xroce_requester_rewind(qp, qp->req.unacked);
}

static void recover_loss(struct xroce_qp *qp)
{
	xroce_window_on_loss(&qp->primary.window);
	go_back(qp);
}

u64 xroce_retry_timeout(const struct xroce_qp *qp)
{
	return qp->primary.timeout ? max(TIMEOUT_UNIT << qp->primary.timeout, MIN_TIMEOUT) : 0;
}

void xroce_retry_start_timer(struct xroce_qp *qp, u64 now)
{
	struct xroce_requester *req = &qp->req;

	if (req->unacked == req->sent)
		return;
	req->waiting_since = req->waiting_since ?: now;
	if (!req->timeout_at && !req->rnr_until && qp->primary.timeout)
		req->timeout_at = now + xroce_retry_timeout(qp);
}

void xroce_retry_check_timeout(struct xroce_qp *qp, u64 now)
{
	if (!qp->req.timeout_at || now < qp->req.timeout_at)
		return;
	xroce_qp_count(qp, XROCE_ACK_TIMEOUTS);
	qp->req.peer_not_ready = false;
	if (qp->req.retries++ < qp->retry_cnt)
		recover_loss(qp);
	else if (!xroce_failover_retries_exceeded(qp))
		xroce_requester_fail(qp, IB_WC_RETRY_EXC_ERR, XROCE_REASON_NONE);
}

void xroce_retry_progress(struct xroce_qp *qp, u32 psn)
{
	struct xroce_requester *req = &qp->req;

	req->retries = 0;
	req->rnr_retries = 0;
	req->recovering = false;
	req->peer_not_ready = false;
	req->waiting_since = 0;
	req->timeout_at = 0;
	req->rnr_until = 0;
	xroce_window_on_ack(&qp->primary.window);
	xroce_requester_advance(qp, psn);
}

void xroce_retry_gap(struct xroce_qp *qp)
{
	/* Every answer that was already on its way reports the same gap. */
	if (qp->req.recovering || qp->req.rnr_until)
		return;
	xroce_qp_count(qp, XROCE_SEQUENCE_RETRIES);
	recover_loss(qp);
	qp->req.recovering = true;
}

void xroce_retry_rnr(struct xroce_qp *qp, u8 timer, enum xroce_reason reason, u64 now)
{
	struct xroce_requester *req = &qp->req;

	if (req->rnr_until)
		return;
	if (qp->rnr_retry != RNR_RETRY_FOREVER && req->rnr_retries++ >= qp->rnr_retry) {
		xroce_requester_fail(qp, IB_WC_RNR_RETRY_EXC_ERR, reason);
		return;
	}
	xroce_qp_count(qp, XROCE_RNR_RETRIES);
	/* The path works, so timeouts from before this NAK no longer count. */
	req->retries = 0;
	req->peer_not_ready = true;
	req->rnr_until = now + max_t(u32, xroce_rnr_delay(timer), MIN_RNR_DELAY);
	go_back(qp);
}

void xroce_retry_afresh(struct xroce_qp *qp)
{
	qp->req.retries = 0;
	go_back(qp);
}
