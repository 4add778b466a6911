// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/runner.h"
#include "observe/describe.h"
#include "observe/dump.h"

static int fill(struct sk_buff *msg, struct ib_device *ibdev, struct xroce_identity *identity,
		const char *raw_name)
{
	struct xroce_details details;

	if (raw_name) {
		details = xroce_details_begin(msg, RDMA_NLDEV_ATTR_RES_RAW, XROCE_FORM_RAW);
		xroce_put_number(&details, raw_name, xroce_identity_number(identity));
	} else {
		details = xroce_details_begin(msg, RDMA_NLDEV_ATTR_DRIVER, XROCE_FORM_DRIVER);
	}

	guard(mutex)(&to_xroce_hca(ibdev)->registry.lock);
	xroce_describe(&details, identity);
	return xroce_details_end(&details);
}

static int fill_qp(struct sk_buff *msg, struct ib_qp *qp)
{
	return fill(msg, qp->device, &to_xroce_runner(qp)->qp.identity, NULL);
}

static int fill_qp_raw(struct sk_buff *msg, struct ib_qp *qp)
{
	return fill(msg, qp->device, &to_xroce_runner(qp)->qp.identity, "lqpn");
}

static int fill_cq(struct sk_buff *msg, struct ib_cq *cq)
{
	return fill(msg, cq->device, &to_xroce_cq(cq)->identity, NULL);
}

static int fill_cq_raw(struct sk_buff *msg, struct ib_cq *cq)
{
	return fill(msg, cq->device, &to_xroce_cq(cq)->identity, "cqn");
}

static int fill_mr(struct sk_buff *msg, struct ib_mr *mr)
{
	return fill(msg, mr->device, &to_xroce_mr(mr)->identity, NULL);
}

static int fill_mr_raw(struct sk_buff *msg, struct ib_mr *mr)
{
	return fill(msg, mr->device, &to_xroce_mr(mr)->identity, "mrn");
}

static int fill_srq(struct sk_buff *msg, struct ib_srq *srq)
{
	return fill(msg, srq->device, &to_xroce_srq(srq)->identity, NULL);
}

static int fill_srq_raw(struct sk_buff *msg, struct ib_srq *srq)
{
	return fill(msg, srq->device, &to_xroce_srq(srq)->identity, "srqn");
}

const struct ib_device_ops xroce_dump_ops = {
	.fill_res_qp_entry = fill_qp,
	.fill_res_qp_entry_raw = fill_qp_raw,
	.fill_res_cq_entry = fill_cq,
	.fill_res_cq_entry_raw = fill_cq_raw,
	.fill_res_mr_entry = fill_mr,
	.fill_res_mr_entry_raw = fill_mr_raw,
	.fill_res_srq_entry = fill_srq,
	.fill_res_srq_entry_raw = fill_srq_raw,
};
