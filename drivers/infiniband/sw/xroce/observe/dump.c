// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/runner.h"
#include "observe/describe.h"
#include "observe/dump.h"

/* Needs the registry's lock. Returns NULL for an object that is being destroyed. */
static struct xroce_restrack *restrack_of(struct rdma_restrack_entry *res)
{
	struct xroce_ibqp *qp = container_of(res, struct xroce_ibqp, ibqp.res);
	struct xroce_ibsrq *srq = container_of(res, struct xroce_ibsrq, ibsrq.res);
	struct xroce_cq *cq = container_of(res, struct xroce_cq, ibcq.res);

	switch (res->type) {
	case RDMA_RESTRACK_QP:
		return READ_ONCE(qp->gone) ? NULL : &qp->runner->qp.restrack;
	case RDMA_RESTRACK_SRQ:
		return READ_ONCE(srq->gone) ? NULL : &srq->srq->restrack;
	case RDMA_RESTRACK_CQ:
		return cq->restrack.index ? &cq->restrack : NULL;
	default:
		return &container_of(res, struct xroce_mr, ibmr.res)->restrack;
	}
}

/* @raw_name is NULL, or asks for a raw dump that starts with the restrack ID under that name. */
static int fill(struct sk_buff *msg, struct ib_device *ibdev, struct rdma_restrack_entry *res,
		const char *raw_name)
{
	struct xroce_restrack *restrack;
	struct xroce_details details;

	guard(mutex)(&to_xroce_hca(ibdev)->registry.lock);
	restrack = restrack_of(res);
	/* The core takes this to mean that the object is to be left out. */
	if (!restrack)
		return -EAGAIN;

	if (raw_name) {
		details = xroce_details_begin(msg, RDMA_NLDEV_ATTR_RES_RAW, XROCE_FORM_RAW);
		xroce_put_number(&details, raw_name, xroce_restrack_id(restrack));
	} else {
		details = xroce_details_begin(msg, RDMA_NLDEV_ATTR_DRIVER, XROCE_FORM_DRIVER);
	}
	xroce_describe(&details, restrack);
	return xroce_details_end(&details);
}

static int fill_qp(struct sk_buff *msg, struct ib_qp *qp)
{
	return fill(msg, qp->device, &qp->res, NULL);
}

static int fill_qp_raw(struct sk_buff *msg, struct ib_qp *qp)
{
	return fill(msg, qp->device, &qp->res, "lqpn");
}

static int fill_cq(struct sk_buff *msg, struct ib_cq *cq)
{
	return fill(msg, cq->device, &cq->res, NULL);
}

static int fill_cq_raw(struct sk_buff *msg, struct ib_cq *cq)
{
	return fill(msg, cq->device, &cq->res, "cqn");
}

static int fill_mr(struct sk_buff *msg, struct ib_mr *mr)
{
	return fill(msg, mr->device, &mr->res, NULL);
}

static int fill_mr_raw(struct sk_buff *msg, struct ib_mr *mr)
{
	return fill(msg, mr->device, &mr->res, "mrn");
}

/* The names are mlx5's. */
static int put_page_counters(struct sk_buff *msg, const struct xroce_page_counters *counters)
{
	struct nlattr *table = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);

	if (!table)
		return -EMSGSIZE;
	if (rdma_nl_stat_hwcounter_entry(msg, "page_faults", atomic64_read(&counters->faults)) ||
	    rdma_nl_stat_hwcounter_entry(msg, "page_invalidations",
					 atomic64_read(&counters->invalidations)) ||
	    rdma_nl_stat_hwcounter_entry(msg, "page_prefetch",
					 atomic64_read(&counters->prefetches))) {
		nla_nest_cancel(msg, table);
		return -EMSGSIZE;
	}
	nla_nest_end(msg, table);
	return 0;
}

static int fill_mr_statistics(struct sk_buff *msg, struct ib_mr *ibmr)
{
	struct xroce_mr *mr = to_xroce_mr(ibmr);
	int err;

	read_lock_bh(&mr->lock);
	err = mr->memory->counters ? put_page_counters(msg, mr->memory->counters) : 0;
	read_unlock_bh(&mr->lock);
	return err;
}

static int __maybe_unused fill_srq(struct sk_buff *msg, struct ib_srq *srq)
{
	return fill(msg, srq->device, &srq->res, NULL);
}

static int __maybe_unused fill_srq_raw(struct sk_buff *msg, struct ib_srq *srq)
{
	return fill(msg, srq->device, &srq->res, "srqn");
}

const struct ib_device_ops xroce_dump_ops = {
	.fill_res_qp_entry = fill_qp,
	.fill_res_qp_entry_raw = fill_qp_raw,
	.fill_res_cq_entry = fill_cq,
	.fill_res_cq_entry_raw = fill_cq_raw,
	.fill_res_mr_entry = fill_mr,
	.fill_res_mr_entry_raw = fill_mr_raw,
	.fill_stat_mr_entry = fill_mr_statistics,
	IF_SRQ_DETAILS(.fill_res_srq_entry = fill_srq,
		       .fill_res_srq_entry_raw = fill_srq_raw)
};
