// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/stall.h"
#include "transport/window.h"

static bool has_sends(const struct xroce_qp *qp)
{
	return xroce_qp_can_send(qp) && xroce_ring_ready(&qp->sq.ring, qp->sq.ring.index);
}

/* Names what has refused the QP's packets, or is not ready for them. */
static const char *held_back_by(const struct xroce_qp *qp)
{
	if (qp->req.hold == XROCE_HOLD_PAGE)
		return "page-fault";
	if (qp->retry.peer_not_ready)
		return qp->retry.page_faults ? "peer-page-fault" : "peer-receive";
	if (qp->pause.link_full || (qp->pause.on && qp->pause.refused_since))
		return "link-queue";
	return NULL;
}

const char *xroce_sq_waits_for(const struct xroce_qp *qp)
{
	const struct xroce_requester *req = &qp->req;
	const struct xroce_sq *sq = &qp->sq;
	const char *holder = held_back_by(qp);

	if (!has_sends(qp))
		return NULL;
	if (holder)
		return holder;
	if (req->unacked != req->sent)
		return xroce_send_has_response(xroce_sq_oldest(sq)) ? "response" : "ack";
	if (qp->share.queued)
		return "window";
	return qp->state == IB_QPS_SQD ? "rts" : NULL;
}

const char *xroce_sq_limited_by(const struct xroce_qp *qp)
{
	const struct xroce_requester *req = &qp->req;
	const struct xroce_sq *sq = &qp->sq;
	const char *holder = held_back_by(qp);

	if (!has_sends(qp))
		return NULL;
	if (holder)
		return holder;
	if (qp->req.hold == XROCE_HOLD_RATE)
		return "rate-limit";
	if (qp->pause.on)
		return "cnp";
	if (qp->retry.recovering)
		return "recovery";
	if (qp->share.queued || xroce_in_flight(req) >= XROCE_MAX_WINDOW)
		return "window";
	if (!xroce_qp_is_reliable(qp))
		return "cpu";
	if (req->cursor != sq->fetched) {
		const struct xroce_cached_swqe *send = xroce_sq_at(sq, req->cursor);

		if (!xroce_requester_must_wait(qp, send))
			return "cpu";
		return xroce_send_has_response(send) && req->num_reads >= qp->max_rd_atomic ?
		       "read-depth" : "fence";
	}
	if (qp->state == IB_QPS_SQD || !xroce_ring_ready(&sq->ring, sq->fetched))
		return "program";
	return sq->fetched - sq->ring.index == sq->cache_size ? "wqe-cache" : "cpu";
}

const char *xroce_rq_waits_for(const struct xroce_qp *qp)
{
	if (qp->state < IB_QPS_RTR)
		return READ_ONCE(qp->last_drop) == XROCE_RX_BAD_STATE ? "rtr" : NULL;
	if (!xroce_qp_can_receive(qp))
		return NULL;
	if (!xroce_qp_is_reliable(qp) && xroce_reorder_first(&qp->early_requests))
		return "page-fault";
	if (qp->resp.nak_sent && qp->responses.nak_reason == XROCE_REASON_PAGE_FAULT)
		return "page-fault";
	if (qp->resp.nak_sent)
		return xroce_is_rnr_nak(qp->responses.nak) ? "receive" : "lost-packet";
	return qp->resp.kind ? "rest-of-message" : NULL;
}
