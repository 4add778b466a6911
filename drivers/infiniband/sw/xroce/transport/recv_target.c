// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/recv_target.h"

bool xroce_recv_target_get(struct xroce_qp *qp, struct xroce_srq_id *id,
			   struct xroce_recv_target *target)
{
	struct xroce_srq *srq;

	if (qp->type != IB_QPT_XRC_TGT) {
		*target = (struct xroce_recv_target){
			.pd = qp->ibqp->pd,
			.rq = qp->srq ? &qp->srq->rq : &qp->rq,
			.srq = qp->srq,
			.cq = qp->recv_cq,
		};
		return true;
	}

	srq = xroce_srq_get(qp->hca, qp->xrcd, id->number);
	if (!srq)
		return false;
	if (id->serial && id->serial != srq->serial) {
		xroce_srq_put(srq);
		return false;
	}
	id->serial = srq->serial;
	*target = (struct xroce_recv_target){
		.pd = srq->rq.pd,
		.rq = &srq->rq,
		.srq = srq,
		.cq = srq->cq,
	};
	return true;
}

void xroce_recv_target_put(struct xroce_qp *qp, struct xroce_recv_target *target)
{
	if (qp->type == IB_QPT_XRC_TGT)
		xroce_srq_put(target->srq);
}

int xroce_hold_recv(struct xroce_qp *qp, const struct xroce_recv_target *target, u32 min_length)
{
	struct xroce_responder *resp = &qp->resp;
	int err;

	if (resp->holds_recv)
		return qp->recv->length < min_length ? -EMSGSIZE : 0;
	if (resp->force_rnr)
		return -ENOBUFS;
	err = target->srq ? xroce_srq_take(target->srq, qp->recv, min_length) :
			     xroce_rq_take(target->rq, qp->recv, min_length);
	resp->holds_recv = !err;
	qp->recv->injected = err ? IB_WC_SUCCESS : xroce_injected_status(qp->hca, qp, 0);
	return err;
}

struct xroce_sgl xroce_held_sgl(struct xroce_qp *qp, const struct xroce_recv_target *target)
{
	return (struct xroce_sgl){
		.who = xroce_qp_paging_accessor(qp, target->rq->pd, IB_ACCESS_LOCAL_WRITE, true),
		.sge = qp->recv->sge,
		.num_sge = qp->recv->num_sge,
	};
}

void xroce_complete_recv(struct xroce_qp *qp, const struct xroce_recv_target *target,
			 struct ib_wc *wc, bool solicited)
{
	if (!qp->resp.holds_recv)
		return;
	qp->resp.holds_recv = false;

	wc->wr_id = qp->recv->wr_id;
	wc->vendor_err = xroce_qp_vendor_err(qp, wc->status);
	wc->qp = qp->ibqp;
	wc->port_num = qp->primary.flow.port;
	if (qp->type == IB_QPT_XRC_TGT)
		wc->src_qp = target->srq->number;
	if (!xroce_cq_push(target->cq, wc, &target->rq->ring, 1, solicited))
		return;
	if (qp->type == IB_QPT_XRC_TGT)
		xroce_srq_fail(target->srq, XROCE_CAUSE_CQ_FAILED);
	xroce_qp_fail(qp, IB_EVENT_QP_FATAL, XROCE_CAUSE_CQ_FAILED, XROCE_REASON_NONE);
}

void xroce_fail_recv(struct xroce_qp *qp, enum ib_wc_status status)
{
	struct ib_wc wc = { .status = status, .opcode = IB_WC_RECV };
	struct xroce_recv_target target;

	if (qp->resp.holds_recv && xroce_recv_target_get(qp, &qp->resp.srq, &target)) {
		xroce_complete_recv(qp, &target, &wc, false);
		xroce_recv_target_put(qp, &target);
	}
	qp->resp.holds_recv = false;
}

bool xroce_flush_recvs(struct xroce_qp *qp)
{
	struct xroce_ring *ring = &qp->rq.ring;
	int budget;

	xroce_fail_recv(qp, IB_WC_WR_FLUSH_ERR);
	if (qp->srq && !qp->last_wqe_reported) {
		qp->last_wqe_reported = true;
		xroce_event_raise(&qp->events, IB_EVENT_QP_LAST_WQE_REACHED, qp->error);
	}
	if (!ring->header)
		return false;

	for (budget = XROCE_BATCH; budget; budget--) {
		if (!xroce_ring_ready_or_sleep(ring, ring->index))
			return false;
		qp->resp.holds_recv = !xroce_rq_take(&qp->rq, qp->recv, 0);
		xroce_fail_recv(qp, IB_WC_WR_FLUSH_ERR);
	}
	return true;
}
