// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <rdma/ib_mad.h>

#include "object/rounding.h"
#include "transport/qp.h"
#include "transport/recv_target.h"

static int alloc_recv(struct xroce_qp *qp, u32 max_sge)
{
	qp->recv = kzalloc(struct_size(qp->recv, sge, max_sge), GFP_KERNEL_ACCOUNT);
	return qp->recv ? 0 : -ENOMEM;
}

static int init_queues(struct xroce_qp *qp, const struct ib_qp_init_attr *attr)
{
	/* QP1 is the RDMA core's own, which asks for the same sizes on any device. */
	const struct xroce_profile *profile = qp->type == IB_QPT_GSI ? &xroce_default_profile :
									&qp->hca->profile;
	struct ib_qp_cap cap = attr->cap;
	int err;

	/*
	 * A request may name any SRQ of the domain, even a later one, so allow for the most SGEs.
	 */
	if (qp->type == IB_QPT_XRC_TGT)
		return alloc_recv(qp, profile->max_srq_sge);

	err = xroce_sq_init(&qp->sq, profile, attr, qp->memcg);
	if (err || qp->type == IB_QPT_XRC_INI)
		return err;

	qp->recv_cq = to_xroce_cq(attr->recv_cq);
	if (qp->srq)
		return alloc_recv(qp, qp->srq->rq.max_sge);
	return xroce_round_rq(profile, &cap) ?:
	       xroce_rq_init(&qp->rq, qp->ibqp->pd, cap.max_recv_wr, cap.max_recv_sge) ?:
	       alloc_recv(qp, qp->rq.max_sge);
}

static void free_queues(struct xroce_qp *qp)
{
	kfree(qp->recv);
	xroce_ring_cleanup(&qp->rq.ring);
	xroce_sq_cleanup(&qp->sq);
	mem_cgroup_put(qp->memcg);
}

static void forget_connection(struct xroce_qp *qp)
{
	xroce_backup_forget(qp);
	xroce_association_leave(qp->primary.watch, true);
	xroce_association_leave(qp->alternate.watch, true);
	xroce_macroflow_leave(qp);
	xroce_paging_forget(&qp->paging);
	xroce_reorder_clear(qp, &qp->early_requests);
	xroce_reorder_clear(qp, &qp->early_responses);
}

int xroce_qp_init(struct xroce_qp *qp, struct xroce_hca *hca, struct ib_qp *ibqp,
		  struct ib_qp_init_attr *attr, struct xroce_srq *srq)
{
	int err;

	switch (attr->qp_type) {
	case IB_QPT_RC:
		qp->transport = IB_OPCODE_RC;
		break;
	case IB_QPT_UC:
		qp->transport = IB_OPCODE_UC;
		break;
	case IB_QPT_XRC_INI:
	case IB_QPT_XRC_TGT:
		qp->transport = XROCE_OPCODE_XRC;
		qp->xrcd = attr->xrcd;
		break;
	case IB_QPT_UD:
	case IB_QPT_GSI:
		qp->transport = IB_OPCODE_UD;
		break;
	default:
		return -EOPNOTSUPP;
	}

	qp->ibqp = ibqp;
	qp->hca = hca;
	qp->type = attr->qp_type;
	qp->srq = srq;
	xroce_restrack_init(&qp->restrack, XROCE_RES_QP, &ibqp->res);
	xroce_event_source_init(&qp->events, &hca->events, &qp->restrack);
	qp->events.qp = ibqp;
	xroce_reorder_init(&qp->early_requests);
	xroce_reorder_init(&qp->early_responses);
	qp->memcg = get_mem_cgroup_from_mm(current->mm);

	err = init_queues(qp, attr);
	if (err) {
		free_queues(qp);
		return err;
	}
	xroce_qp_capabilities(qp, &attr->cap);
	return 0;
}

/* An SRQ outlives the QP, so a WQE that the QP has taken from it must be completed. */
static void return_borrowed_buffer(struct xroce_qp *qp)
{
	if (qp->srq || qp->type == IB_QPT_XRC_TGT)
		xroce_fail_recv(qp, IB_WC_WR_FLUSH_ERR);
}

void xroce_qp_cleanup(struct xroce_qp *qp)
{
	local_bh_disable();
	return_borrowed_buffer(qp);
	local_bh_enable();
	xroce_cq_remove(qp->sq.cq, &qp->sq.ring, qp->ibqp);
	xroce_cq_remove(qp->recv_cq, qp->srq ? &qp->srq->rq.ring : &qp->rq.ring, qp->ibqp);
	xroce_event_source_cleanup(&qp->events);
	forget_connection(qp);
	free_queues(qp);
	kfree(qp->resp_res);
}

void xroce_qp_capabilities(const struct xroce_qp *qp, struct ib_qp_cap *cap)
{
	cap->max_send_wr = qp->sq.ring.depth;
	cap->max_send_sge = qp->sq.max_sge;
	cap->max_inline_data = qp->sq.max_inline;
	cap->max_recv_wr = qp->rq.ring.depth;
	cap->max_recv_sge = qp->rq.max_sge;
}

void *xroce_qp_alloc(const struct xroce_qp *qp, size_t size)
{
	struct mem_cgroup *outer = set_active_memcg(qp->memcg);
	void *memory = kmalloc(size, GFP_NOWAIT | __GFP_ACCOUNT | __GFP_NOWARN);

	set_active_memcg(outer);
	return memory;
}

void xroce_qp_report(struct xroce_qp *qp, enum xroce_report_type what, u32 from, u32 to,
		     enum xroce_cause cause)
{
	struct xroce_report report = {
		.what = what,
		.cause = cause,
		.source = &qp->events,
		.port = qp->primary.flow.port,
		.from = from,
		.to = to,
		.reason = what == XROCE_REPORT_STATE ? qp->reason : XROCE_REASON_NONE,
	};

	xroce_report(qp->hca, &report);
}

void xroce_qp_set_error(struct xroce_qp *qp, enum ib_qp_state state, enum xroce_cause cause,
			enum xroce_reason reason)
{
	if (state != qp->state) {
		qp->reason = reason;
		xroce_qp_report(qp, XROCE_REPORT_STATE, qp->state, state, cause);
		qp->error = state >= IB_QPS_SQE ? cause : XROCE_CAUSE_NONE;
	}
	if (state == IB_QPS_RESET) {
		return_borrowed_buffer(qp);
		forget_connection(qp);
		xroce_sq_discard(&qp->sq);
		xroce_cq_reset_queue(qp->recv_cq, &qp->rq.ring);
		xroce_ring_discard(&qp->rq.ring);
		if (qp->resp_res)
			memset(qp->resp_res->slot, 0,
			       qp->resp_res->size * sizeof(*qp->resp_res->slot));
		memset_startat(qp, 0, state);
	}
	if (state == IB_QPS_ERR)
		xroce_macroflow_release(qp);
	qp->state = state;
	xroce_ring_set_flag(&qp->sq.ring, XROCE_RING_OPEN, state >= IB_QPS_RTS);
	xroce_ring_set_flag(&qp->rq.ring, XROCE_RING_OPEN, state >= IB_QPS_INIT);
}

void xroce_qp_set_state(struct xroce_qp *qp, enum ib_qp_state state, enum xroce_cause cause)
{
	xroce_qp_set_error(qp, state, cause, XROCE_REASON_NONE);
}

void xroce_qp_fail(struct xroce_qp *qp, enum ib_event_type event, enum xroce_cause cause,
		   enum xroce_reason reason)
{
	if (qp->state == IB_QPS_ERR)
		return;
	xroce_qp_set_error(qp, IB_QPS_ERR, cause, reason);
	xroce_event_raise(&qp->events, event, cause);
}

void xroce_qp_complete_send(struct xroce_qp *qp, enum ib_wc_status status)
{
	if (xroce_sq_complete(&qp->sq, qp->ibqp, status, xroce_qp_vendor_err(qp, status)))
		xroce_qp_fail(qp, IB_EVENT_QP_FATAL, XROCE_CAUSE_CQ_FAILED, XROCE_REASON_NONE);
}

void xroce_qp_header(const struct xroce_qp *qp, struct xroce_header *hdr, u8 operation, u32 psn)
{
	*hdr = (struct xroce_header){
		.opcode = qp->transport | operation,
		.migreq = xroce_qp_migreq(qp),
		.pkey = IB_DEFAULT_PKEY_FULL,
		.dest_qpn = qp->dest_qpn,
		.psn = psn,
	};
}
