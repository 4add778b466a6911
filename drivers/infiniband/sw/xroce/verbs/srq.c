// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "device/device.h"
#include "object/rounding.h"
#include "object/rq.h"
#include "verbs/cq.h"
#include "verbs/resize.h"
#include "verbs/srq.h"
#include "verbs/udata.h"

static int query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	struct xroce_srq *srq = to_xroce_srq(ibsrq);

	spin_lock_bh(&srq->lock);
	attr->max_wr = srq->rq.ring.depth;
	attr->max_sge = srq->rq.max_sge;
	attr->srq_limit = srq->limit;
	spin_unlock_bh(&srq->lock);
	return 0;
}

static int share_ring(struct xroce_ring *ring, struct ib_udata *udata)
{
	struct xroce_create_srq_resp resp = {};
	struct xroce_create_srq req;
	int err;

	err = xroce_udata_read(udata, &req, sizeof(req));
	if (err)
		return err;
	ring->user_handle = req.user_handle;
	return xroce_ring_share(ring, xroce_udata_context(udata), &resp.ring) ?:
	       xroce_udata_write(udata, &resp, sizeof(resp));
}

static int create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	struct xroce_hca *hca = to_xroce_hca(ibsrq->device);
	bool xrc = init->srq_type == IB_SRQT_XRC;
	struct xroce_srq *srq;
	int err;

	if (!hca->profile.max_srq || (!xrc && init->srq_type != IB_SRQT_BASIC))
		return -EOPNOTSUPP;
	if (xrc && !(init->ext.xrc.xrcd && xroce_cq_usable(init->ext.cq)))
		return -EINVAL;
	err = xroce_inject_unless_user(ibsrq->device, XROCE_VERB_CREATE_SRQ, udata);
	if (err)
		return err;

	srq = xroce_srq_create(hca, ibsrq, &init->attr);
	if (IS_ERR(srq))
		return PTR_ERR(srq);
	err = udata ? share_ring(&srq->rq.ring, udata) : 0;
	err = err ?: xroce_restrack_add(srq->hca, &srq->restrack);
	if (err) {
		xroce_srq_destroy(srq);
		return err;
	}

	container_of(ibsrq, struct xroce_ibsrq, ibsrq)->srq = srq;
	if (xrc)
		ibsrq->ext.xrc.srq_num = srq->number;
	return query_srq(ibsrq, &init->attr);
}

static int modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		      struct ib_udata *udata)
{
	s64 limit = mask & IB_SRQ_LIMIT ? (s64)attr->srq_limit : -1;
	struct xroce_srq *srq = to_xroce_srq(ibsrq);
	struct ib_srq_attr size = { .max_wr = attr->max_wr };
	struct xroce_ring *spare;
	int err;

	if (mask & ~(IB_SRQ_MAX_WR | IB_SRQ_LIMIT))
		return -EINVAL;
	if (!(mask & IB_SRQ_MAX_WR))
		return xroce_udata_none(udata) ?: xroce_srq_modify(srq, NULL, limit);

	err = -srq->hca->profile.resize_srq ?: xroce_round_srq(&srq->hca->profile, &size);
	if (err)
		return err;
	spare = xroce_resize_begin(&srq->rq.ring, size.max_wr, udata);
	if (IS_ERR_OR_NULL(spare))
		return PTR_ERR_OR_ZERO(spare);
	err = xroce_srq_modify(srq, spare, limit);
	xroce_ring_free(spare);
	return err;
}

static int post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr)
{
	int err = xroce_inject_kernel_call(ibsrq->device, XROCE_VERB_POST_SRQ_RECV, NULL);

	if (!err)
		return xroce_rq_post(&to_xroce_srq(ibsrq)->rq, wr, bad_wr);
	*bad_wr = wr;
	return err;
}

static int destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	struct xroce_srq *srq = to_xroce_srq(ibsrq);

	WRITE_ONCE(container_of(ibsrq, struct xroce_ibsrq, ibsrq)->gone, true);
	xroce_restrack_del(srq->hca, &srq->restrack);
	xroce_srq_destroy(srq);
	return 0;
}

const struct ib_device_ops xroce_srq_ops = {
	.create_srq = create_srq,
	.destroy_srq = destroy_srq,
	.modify_srq = modify_srq,
	.post_srq_recv = post_srq_recv,
	.query_srq = query_srq,

	INIT_RDMA_OBJ_SIZE(ib_srq, xroce_ibsrq, ibsrq),
};
