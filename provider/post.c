// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Posts lists of work requests. */
#include <string.h>

#include "wqe.h"

static int write_payload(const struct xroce_qp *qp, struct xroce_send_wqe *wqe,
			 const struct ibv_send_wr *wr)
{
	int err;

	if (!(wr->send_flags & IBV_SEND_INLINE))
		return xroce_wqe_set_sges(qp, wqe, wr->sg_list, wr->num_sge);

	err = xroce_check_sge_count(wr->num_sge, qp->cap.max_send_sge, "max_send_sge");
	err = xroce_long_send(qp, err) ?: xroce_wqe_add_inline(qp, wqe, NULL, 0);
	for (int i = 0; i < wr->num_sge && !err; i++)
		err = xroce_wqe_add_inline(qp, wqe, (void *)(uintptr_t)wr->sg_list[i].addr,
					   wr->sg_list[i].length);
	return err;
}

static int write_send(const struct xroce_qp *qp, struct xroce_send_wqe *wqe,
		      const struct ibv_send_wr *wr, enum ibv_mw_type bindable)
{
	int err = xroce_wqe_begin(qp, wqe, wr);

	if (err || wr->opcode == IBV_WR_LOCAL_INV)
		return err;
	/* struct ibv_send_wr has no field for a flush's type. */
	if (wr->opcode == XROCE_WR_FLUSH)
		return xroce_refuse("a flush needs ibv_wr_flush()");
	if (wr->opcode == IBV_WR_BIND_MW)
		return wr->bind_mw.mw->type == bindable ? 0 :
		       xroce_refuse("this call binds only windows of type %d", bindable);

	if (qp->verbs.qp.qp_type == IBV_QPT_XRC_SEND)
		wqe->srqn = wr->qp_type.xrc.remote_srqn;
	else if (qp->verbs.qp.qp_type == IBV_QPT_UD)
		err = xroce_wqe_set_ud(wqe, wr->wr.ud.ah, wr->wr.ud.remote_qpn,
				       wr->wr.ud.remote_qkey);
	return err ?: write_payload(qp, wqe, wr);
}

static int post_sends(struct ibv_qp *ibv, struct ibv_send_wr *wr, struct ibv_send_wr **bad,
		      enum ibv_mw_type bindable)
{
	struct xroce_qp *qp = (struct xroce_qp *)ibv;
	struct xroce_ring *ring = &qp->sq;
	uint32_t index;
	int err = 0;

	if (!ring->header) {
		*bad = wr;
		return xroce_refuse("an XRC target has no send queue");
	}

	pthread_spin_lock(&ring->lock);
	for (index = ring->header->producer; wr; wr = wr->next, index++) {
		err = xroce_check_ring(ring, index) ?:
		      write_send(qp, xroce_ring_entry(ring, index), wr, bindable);
		if (err) {
			*bad = wr;
			break;
		}
	}
	xroce_ring_publish(ring, index, ibv);
	return err;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	return post_sends(qp, wr, bad, IBV_MW_TYPE_2);
}

static int bind_mw(struct ibv_qp *qp, struct ibv_mw *mw, struct ibv_mw_bind *bind)
{
	struct ibv_send_wr *bad, wr = {
		.wr_id = bind->wr_id,
		.opcode = IBV_WR_BIND_MW,
		.send_flags = bind->send_flags,
		.bind_mw = { mw, ibv_inc_rkey(mw->rkey), bind->bind_info },
	};
	int err = post_sends(qp, &wr, &bad, IBV_MW_TYPE_1);

	if (!err)
		mw->rkey = wr.bind_mw.rkey;
	return err;
}

/* @qp is NULL for an SRQ. */
static int post_recvs(struct xroce_ring *ring, const struct ibv_qp *qp, uint32_t max_sge,
		      struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	const char *limit = qp ? "max_recv_sge" : "the SRQ's max_sge";
	uint32_t index;
	int err = 0;

	pthread_spin_lock(&ring->lock);
	for (index = ring->header->producer; wr; wr = wr->next, index++) {
		struct xroce_recv_wqe *wqe = xroce_ring_entry(ring, index);

		err = xroce_check_sge_count(wr->num_sge, max_sge, limit) ?:
		      xroce_check_ring(ring, index);
		if (err) {
			*bad = wr;
			break;
		}
		*wqe = (struct xroce_recv_wqe){ .wr_id = wr->wr_id, .num_sge = wr->num_sge };
		if (wr->num_sge)
			memcpy(wqe + 1, wr->sg_list, wr->num_sge * sizeof(*wr->sg_list));
	}
	xroce_ring_publish(ring, index, qp);
	return err;
}

static int post_recv(struct ibv_qp *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	struct xroce_qp *qp = (struct xroce_qp *)ibv;

	if (!qp->rq.header) {
		*bad = wr;
		return xroce_refuse("this QP has no receive queue of its own: post to the SRQ");
	}
	return post_recvs(&qp->rq, ibv, qp->cap.max_recv_sge, wr, bad);
}

static int post_srq_recv(struct ibv_srq *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	struct xroce_srq *srq = (struct xroce_srq *)ibv;

	return post_recvs(&srq->ring, NULL, srq->max_sge, wr, bad);
}

const struct verbs_context_ops xroce_post_ops = {
	.bind_mw = bind_mw,
	.post_recv = post_recv,
	.post_send = post_send,
	.post_srq_recv = post_srq_recv,
};
