// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The netlink command that makes an object fail. */
#include "inject/failure.h"
#include "netlink/command.h"

struct request {
	struct genl_info *info;
	int err;
};

static bool fail_qp(struct xroce_runner *runner, void *arg)
{
	struct xroce_qp *qp = &runner->qp;
	struct request *request = arg;
	const char *cause = "is in the error state already";

	if (xroce_fail_qp(qp, XROCE_CAUSE_INJECTED))
		return true;
	if (qp->type == IB_QPT_GSI)
		cause = "is the kernel's own, and could not recover";
	else if (qp->state == IB_QPS_RESET)
		cause = "is in the reset state";
	request->err = xroce_genl_refuse_qp(request->info, cause);
	return false;
}

/* Needs the registry's lock. The caller ends with xroce_restrack_put(). */
static struct xroce_restrack *find(struct xroce_dev *dev, enum xroce_kind kind, u32 number)
{
	struct xroce_restrack *restrack;
	unsigned long index;

	xa_for_each(&dev->hca.registry.entries, index, restrack) {
		if (restrack->kind != kind || !xroce_restrack_get(&dev->ibdev, restrack))
			continue;
		if (xroce_restrack_id(restrack) == number)
			return restrack;
		xroce_restrack_put(restrack);
	}
	return NULL;
}

static int fail_queue(struct xroce_dev *dev, struct genl_info *info, enum xroce_kind kind,
		      u32 number)
{
	const char *name = kind == XROCE_RES_CQ ? "CQ" : "SRQ", *cause = "has failed already";
	struct xroce_restrack *restrack;
	bool done = false;

	guard(mutex)(&dev->hca.registry.lock);
	restrack = find(dev, kind, number);
	if (!restrack) {
		GENL_SET_ERR_MSG_FMT(info, "there is no %s %u", name, number);
		return -ENOENT;
	}
	if (kind == XROCE_RES_SRQ)
		done = xroce_fail_srq(dev, container_of(restrack, struct xroce_srq, restrack));
	else if (rdma_is_kernel_res(restrack->res))
		cause = "is the kernel's, which would wait for ever for its flushes";
	else
		done = xroce_fail_cq(dev, container_of(restrack, struct xroce_cq, restrack));
	xroce_restrack_put(restrack);

	if (!done)
		GENL_SET_ERR_MSG_FMT(info, "%s %u %s", name, number, cause);
	return done ? 0 : -EINVAL;
}

int xroce_genl_fail(struct xroce_dev *dev, struct genl_info *info)
{
	struct nlattr **attrs = info->attrs;
	struct request request = { info };

	if (attrs[XROCE_A_PORT])
		return xroce_genl_refuse(info, XROCE_A_PORT,
					 "a port cannot fail: take it down, or cut it");
	if (attrs[XROCE_A_LABEL] || attrs[XROCE_A_PID])
		return xroce_genl_refuse(info, XROCE_A_DEVICE, "an object fails by its number");
	if (!!attrs[XROCE_A_QPN] + !!attrs[XROCE_A_CQN] + !!attrs[XROCE_A_SRQN] > 1)
		return xroce_genl_refuse(info, XROCE_A_DEVICE, "one object fails at a time");

	if (attrs[XROCE_A_QPN])
		return xroce_genl_visit_qp(dev, info, fail_qp, &request) ?: request.err;
	if (attrs[XROCE_A_CQN])
		return fail_queue(dev, info, XROCE_RES_CQ, nla_get_u32(attrs[XROCE_A_CQN]));
	if (attrs[XROCE_A_SRQN])
		return fail_queue(dev, info, XROCE_RES_SRQ, nla_get_u32(attrs[XROCE_A_SRQN]));
	if (!xroce_fail_device(dev))
		return xroce_genl_refuse(info, XROCE_A_DEVICE, "the device has failed already");
	return 0;
}
