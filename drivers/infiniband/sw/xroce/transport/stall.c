// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/stall.h"

const char *xroce_sq_waits_for(const struct xroce_qp *qp)
{
	const struct xroce_requester *req = &qp->req;
	const struct xroce_sq *sq = &qp->sq;

	if (!xroce_qp_can_send(qp) || !xroce_ring_ready(&sq->ring, sq->ring.index))
		return NULL;
	if (qp->retry.peer_not_ready)
		return "peer-receive";
	if (qp->paused)
		return "link-queue";
	if (req->unacked != req->sent)
		return xroce_send_has_response(xroce_sq_oldest(sq)) ? "response" : "ack";
	return qp->state == IB_QPS_SQD ? "rts" : NULL;
}

const char *xroce_rq_waits_for(const struct xroce_qp *qp)
{
	if (qp->state < IB_QPS_RTR)
		return READ_ONCE(qp->last_drop) == XROCE_RX_BAD_STATE ? "rtr" : NULL;
	if (!xroce_qp_can_receive(qp))
		return NULL;
	if (qp->resp.nak_sent)
		return xroce_is_rnr_nak(qp->responses.nak) ? "receive" : "lost-packet";
	return qp->resp.kind ? "rest-of-message" : NULL;
}
