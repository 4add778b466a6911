// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "object/rounding.h"
#include "object/rq.h"
#include "object/sgl.h"

static_assert(sizeof(struct xroce_sge) == sizeof(struct ib_sge));

int xroce_rq_init(struct xroce_rq *rq, const struct ib_pd *pd, u32 max_wr, u32 max_sge)
{
	rq->pd = pd;
	rq->max_sge = max_sge;
	return xroce_ring_init(&rq->ring, max_wr, sizeof(struct xroce_recv_wqe) +
						  rq->max_sge * sizeof(struct xroce_sge));
}

int xroce_rq_take(struct xroce_rq *rq, struct xroce_cached_rwqe *recv, u32 min_length)
{
	const struct xroce_recv_wqe *wqe = xroce_ring_entry(&rq->ring, rq->ring.index);
	u32 num_sge;

	if (!xroce_ring_ready(&rq->ring, rq->ring.index))
		return -ENOBUFS;

	num_sge = READ_ONCE(wqe->num_sge);
	recv->wr_id = READ_ONCE(wqe->wr_id);
	recv->malformed = num_sge > rq->max_sge;
	recv->num_sge = recv->malformed ? 0 : num_sge;
	memcpy(recv->sge, wqe + 1, recv->num_sge * sizeof(*recv->sge));
	recv->length = xroce_sge_total(recv->sge, recv->num_sge);
	if (!recv->malformed && recv->length < min_length)
		return -EMSGSIZE;
	xroce_ring_release(&rq->ring);
	return 0;
}

static int post_one(struct xroce_rq *rq, const struct ib_recv_wr *wr)
{
	struct xroce_recv_wqe *wqe;

	if (!(READ_ONCE(rq->ring.flags) & XROCE_RING_OPEN) || (u32)wr->num_sge > rq->max_sge)
		return -EINVAL;
	wqe = xroce_ring_reserve(&rq->ring);
	if (!wqe)
		return -ENOMEM;

	wqe->wr_id = wr->wr_id;
	wqe->num_sge = wr->num_sge;
	memcpy(wqe + 1, wr->sg_list, wr->num_sge * sizeof(struct xroce_sge));
	xroce_ring_commit(&rq->ring);
	return 0;
}

int xroce_rq_post(struct xroce_rq *rq, const struct ib_recv_wr *wr,
		  const struct ib_recv_wr **bad_wr)
{
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&rq->ring.post_lock, flags);
	for (; wr && !err; wr = wr->next) {
		err = post_one(rq, wr);
		if (err)
			*bad_wr = wr;
	}
	spin_unlock_irqrestore(&rq->ring.post_lock, flags);
	return err;
}

struct xroce_srq *xroce_srq_create(struct xroce_hca *hca, struct ib_srq *ibsrq,
				   const struct ib_srq_attr *attr)
{
	struct ib_srq_attr size = *attr;
	static atomic64_t serials;
	struct xroce_srq *srq;
	int err;

	srq = kzalloc(sizeof(*srq), GFP_KERNEL_ACCOUNT);
	if (!srq)
		return ERR_PTR(-ENOMEM);

	srq->hca = hca;
	srq->serial = atomic64_inc_return(&serials);
	spin_lock_init(&srq->lock);
	xroce_restrack_init(&srq->restrack, XROCE_RES_SRQ, &ibsrq->res);
	xroce_event_source_init(&srq->events, &hca->events, &srq->restrack);
	srq->events.srq = ibsrq;
	refcount_set(&srq->users, 1);
	init_completion(&srq->unused);
	if (ibsrq->srq_type == IB_SRQT_XRC) {
		srq->xrcd = ibsrq->ext.xrc.xrcd;
		srq->cq = to_xroce_cq(ibsrq->ext.cq);
	}

	err = xroce_round_srq(&hca->profile, &size) ?:
	      xroce_rq_init(&srq->rq, ibsrq->pd, size.max_wr, size.max_sge);
	if (err)
		goto err_free;
	xroce_ring_set_flag(&srq->rq.ring, XROCE_RING_OPEN, true);
	err = xroce_hca_errno(hca, xroce_table_add(&hca->srqs, srq, &srq->number, GFP_KERNEL));
	if (err)
		goto err_ring;
	return srq;

err_ring:
	xroce_ring_cleanup(&srq->rq.ring);
err_free:
	kfree(srq);
	return ERR_PTR(err);
}

void xroce_srq_destroy(struct xroce_srq *srq)
{
	xroce_table_remove(&srq->hca->srqs, srq->number);
	xroce_srq_put(srq);
	wait_for_completion(&srq->unused);
	xroce_event_source_cleanup(&srq->events);
	xroce_cq_remove(srq->cq, &srq->rq.ring, NULL);
	xroce_ring_cleanup(&srq->rq.ring);
	kfree_rcu(srq, rcu);
}

int xroce_srq_modify(struct xroce_srq *srq, struct xroce_ring *spare, s64 limit)
{
	struct xroce_ring *ring = &srq->rq.ring;
	int err = -EINVAL;

	spin_lock_bh(&srq->lock);
	if (limit < 0)
		limit = srq->limit;
	if (limit <= (spare ?: ring)->depth)
		err = spare ? xroce_ring_move(ring, spare, false) : 0;
	if (!err)
		srq->limit = limit;
	spin_unlock_bh(&srq->lock);
	return err;
}

int xroce_srq_take(struct xroce_srq *srq, struct xroce_cached_rwqe *recv, u32 min_length)
{
	struct xroce_ring *ring = &srq->rq.ring;
	int err;

	spin_lock(&srq->lock);
	err = srq->error ? -ENOBUFS : xroce_rq_take(&srq->rq, recv, min_length);
	if (!err && xroce_ring_ready(ring, ring->index) < srq->limit) {
		srq->limit = 0;
		xroce_event_raise(&srq->events, IB_EVENT_SRQ_LIMIT_REACHED, XROCE_CAUSE_LIMIT);
	}
	spin_unlock(&srq->lock);
	return err;
}

bool xroce_srq_fail(struct xroce_srq *srq, enum xroce_cause cause)
{
	bool sound;

	spin_lock_bh(&srq->lock);
	sound = !srq->error;
	if (sound) {
		WRITE_ONCE(srq->error, cause);
		xroce_event_raise(&srq->events, IB_EVENT_SRQ_ERR, cause);
	}
	spin_unlock_bh(&srq->lock);
	return sound;
}
