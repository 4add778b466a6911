// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "device/device.h"
#include "object/rounding.h"
#include "verbs/cq.h"
#include "verbs/resize.h"
#include "verbs/udata.h"

static int create_queue(struct xroce_cq *cq, u32 entries, struct ib_udata *udata)
{
	struct xroce_hca *hca = to_xroce_hca(cq->ibcq.device);
	struct xroce_create_cq_resp resp = {};
	int err;

	err = xroce_round_cq(&hca->profile, &entries) ?: xroce_cq_init(cq, hca, entries, udata);
	if (err)
		return err;
	cq->ibcq.cqe = entries;
	if (udata) {
		cq->context = xroce_udata_context(udata);
		err = xroce_ring_share(&cq->ring, xroce_udata_context(udata), &resp.ring) ?:
		      xroce_udata_write(udata, &resp, sizeof(resp));
	}
	err = err ?: xroce_restrack_add(hca, &cq->restrack);
	if (err)
		xroce_cq_cleanup(cq);
	return err;
}

static int create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		     struct create_cq_attrs *attrs)
{
	struct ib_udata *udata = create_cq_udata(attrs);
	struct xroce_hca *hca = to_xroce_hca(ibcq->device);
	struct xroce_cq *cq = to_xroce_cq(ibcq);
	struct xroce_create_cq req = {};
	int err;

	err = udata ? xroce_udata_read(udata, &req, sizeof(req)) :
		      xroce_inject_kernel_call(ibcq->device, XROCE_VERB_CREATE_CQ, NULL);
	if (err)
		return err;
	cq->timestamps = udata && attr->flags == IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION;
	if ((attr->flags && !cq->timestamps) || req.comp_mask & ~XROCE_CREATE_CQ_LISTENER ||
	    req.reserved)
		return -EOPNOTSUPP;

	if (req.comp_mask & XROCE_CREATE_CQ_LISTENER) {
		cq->listener.cq = ibcq;
		INIT_LIST_HEAD(&cq->listener.link);
		rdma_restrack_no_track(&ibcq->res);
		return xroce_hca_take(hca, &hca->listeners_left);
	}
	err = xroce_hca_take(hca, &hca->cqs_left);
	if (err)
		return err;
	err = create_queue(cq, attr->cqe, udata);
	if (err)
		atomic_inc(&hca->cqs_left);
	return err;
}

static int resize_cq(struct ib_cq *ibcq, cqe_count entries, struct ib_udata *udata)
{
	const struct xroce_profile *profile = &to_xroce_hca(ibcq->device)->profile;
	struct xroce_cq *cq = to_xroce_cq(ibcq);
	struct xroce_ring *spare;
	u32 depth = entries;
	int err;

	/* For a process, the provider refuses: `xroce check` resizes CQs on any device. */
	if (!udata && profile->resize_cq)
		return -profile->resize_cq;
	if (!xroce_cq_usable(ibcq) || xroce_round_cq(profile, &depth))
		return -EINVAL;
	spare = xroce_resize_begin(&cq->ring, depth, udata);
	if (IS_ERR_OR_NULL(spare))
		return PTR_ERR_OR_ZERO(spare);
	err = xroce_cq_resize(cq, spare);
	xroce_ring_free(spare);
	return err;
}

static int modify_cq(struct ib_cq *ibcq, u16 count, u16 period_us)
{
	int err = to_xroce_hca(ibcq->device)->profile.cq_moderation;

	if (err)
		return -err;
	if (!xroce_cq_usable(ibcq) || period_us > XROCE_MAX_MODERATION_PERIOD)
		return -EINVAL;
	xroce_cq_moderate(to_xroce_cq(ibcq), count, period_us);
	return 0;
}

static int destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct xroce_hca *hca = to_xroce_hca(ibcq->device);
	struct xroce_cq *cq = to_xroce_cq(ibcq);

	xroce_restrack_del(hca, &cq->restrack);
	if (cq->listener.cq)
		xroce_unlisten(&cq->listener, &hca->events);
	else
		xroce_cq_cleanup(cq);
	atomic_inc(cq->listener.cq ? &hca->listeners_left : &hca->cqs_left);
	return 0;
}

const struct ib_device_ops xroce_cq_ops = {
	.create_cq = create_cq,
	.destroy_cq = destroy_cq,
	.modify_cq = modify_cq,
	.poll_cq = xroce_cq_poll,
	.req_notify_cq = xroce_cq_arm,
	.resize_user_cq = resize_cq,

	INIT_RDMA_OBJ_SIZE(ib_cq, xroce_cq, ibcq),
};
