// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The netlink commands behind `xroce inject`. */
#include "inject/failure.h"
#include "inject/injector.h"
#include "netlink/command.h"

struct request {
	struct genl_info *info;
	struct xroce_inject_rule *rule;
	int err;
};

static u32 get_u32(const struct genl_info *info, int type, u32 otherwise)
{
	return info->attrs[type] ? nla_get_u32(info->attrs[type]) : otherwise;
}

static int refuse(struct genl_info *info, int type, const char *cause)
{
	NL_SET_BAD_ATTR(info->extack, info->attrs[type]);
	GENL_SET_ERR_MSG_FMT(info, "%s", cause);
	return -EINVAL;
}

static int read_rule(struct xroce_inject_rule *rule, struct xroce_dev *dev, struct genl_info *info)
{
	struct nlattr **attrs = info->attrs;

	if (GENL_REQ_ATTR_CHECK(info, XROCE_A_ACTION) ||
	    (attrs[XROCE_A_PORT] && !xroce_genl_port(dev, info)))
		return -EINVAL;

	rule->action = nla_get_u32(attrs[XROCE_A_ACTION]);
	rule->port = get_u32(info, XROCE_A_PORT, 0);
	rule->qpn = get_u32(info, XROCE_A_QPN, 0);
	rule->inbound = attrs[XROCE_A_INBOUND] || rule->action == XROCE_ACTION_RNR;
	rule->after = get_u32(info, XROCE_A_AFTER, 0);
	rule->count = get_u32(info, XROCE_A_COUNT, 0);
	rule->share = get_u32(info, XROCE_A_SHARE, XROCE_SHARE_ALL);
	rule->seed = get_u32(info, XROCE_A_SEED, 1);
	rule->delay = get_u32(info, XROCE_A_DELAY, 0);

	if (attrs[XROCE_A_COUNT] && !rule->count)
		return refuse(info, XROCE_A_COUNT, "a count is at least 1");
	if (!rule->share || rule->share > XROCE_SHARE_ALL)
		return refuse(info, XROCE_A_SHARE, "a share is from 0.0001% to 100%");
	if (rule->action == XROCE_ACTION_DELAY && (!rule->delay || rule->delay > XROCE_MAX_DELAY))
		return refuse(info, XROCE_A_DELAY, "a delay is from 1us to 60s");
	if (rule->action != XROCE_ACTION_DELAY && attrs[XROCE_A_DELAY])
		return refuse(info, XROCE_A_DELAY, "only a delay has a time");
	if (rule->action == XROCE_ACTION_CUT && (attrs[XROCE_A_COUNT] || attrs[XROCE_A_SHARE]))
		return refuse(info, XROCE_A_ACTION, "a cut has no count or share");
	return 0;
}

static int add_rule(struct xroce_dev *dev, struct request *request)
{
	int err = xroce_injector_add(dev, request->rule);

	if (err)
		GENL_SET_ERR_MSG_FMT(request->info, "a device has at most %d rules",
				     XROCE_MAX_INJECT_RULES);
	return err;
}

/* This runs under the QP's lock, so that the rule cannot outlive the QP. */
static bool add_rule_for_qp(struct xroce_runner *runner, void *arg)
{
	const struct xroce_qp *qp = &runner->qp;
	struct request *request = arg;
	struct xroce_inject_rule *rule = request->rule;

	rule->path = qp->primary.flow;
	if (rule->action == XROCE_ACTION_RNR &&
	    (!xroce_qp_is_reliable(qp) || qp->type == IB_QPT_XRC_INI))
		request->err = xroce_genl_refuse_qp(request->info, "never answers with RNR");
	else if (rule->action == XROCE_ACTION_CUT && !qp->primary.loaded)
		request->err = xroce_genl_refuse_qp(request->info, "has no path to cut");
	else if (rule->action == XROCE_ACTION_CUT && rule->port && rule->port != rule->path.port)
		request->err = xroce_genl_refuse_qp(request->info, "is not using that port");
	else
		request->err = add_rule(runner->dev, request);
	return false;
}

int xroce_genl_rule_add(struct xroce_dev *dev, struct genl_info *info)
{
	struct request request = { info, kzalloc(sizeof(*request.rule), GFP_KERNEL) };
	int err;

	if (!request.rule)
		return -ENOMEM;
	err = read_rule(request.rule, dev, info);
	if (!err && info->attrs[XROCE_A_QPN])
		err = xroce_genl_visit_qp(dev, info, add_rule_for_qp, &request) ?: request.err;
	else if (!err)
		err = add_rule(dev, &request);
	if (err)
		kfree(request.rule);
	return err;
}

static bool leave_alone(struct xroce_runner *runner, void *unused)
{
	return false;
}

int xroce_genl_rule_clear(struct xroce_dev *dev, struct genl_info *info)
{
	u32 port = get_u32(info, XROCE_A_PORT, 0), qpn = get_u32(info, XROCE_A_QPN, 0);

	if (info->attrs[XROCE_A_PORT] && !xroce_genl_port(dev, info))
		return -EINVAL;
	if (info->attrs[XROCE_A_QPN] && xroce_genl_visit_qp(dev, info, leave_alone, NULL))
		return -ENOENT;

	xroce_injector_clear(dev, port, qpn);
	if (!port && !qpn) {
		xroce_recover_device(dev);
		xroce_delay_flush(&dev->injector->delayed);
	}
	return 0;
}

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
		return refuse(info, XROCE_A_PORT, "a port cannot fail: take it down, or cut it");
	if (!!attrs[XROCE_A_QPN] + !!attrs[XROCE_A_CQN] + !!attrs[XROCE_A_SRQN] > 1)
		return refuse(info, XROCE_A_DEVICE, "one object fails at a time");

	if (attrs[XROCE_A_QPN])
		return xroce_genl_visit_qp(dev, info, fail_qp, &request) ?: request.err;
	if (attrs[XROCE_A_CQN])
		return fail_queue(dev, info, XROCE_RES_CQ, nla_get_u32(attrs[XROCE_A_CQN]));
	if (attrs[XROCE_A_SRQN])
		return fail_queue(dev, info, XROCE_RES_SRQ, nla_get_u32(attrs[XROCE_A_SRQN]));
	if (!xroce_fail_device(dev))
		return refuse(info, XROCE_A_DEVICE, "the device has failed already");
	return 0;
}
