// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The netlink commands that add and remove injection rules. */
#include "inject/failure.h"
#include "inject/injector.h"
#include "netlink/command.h"

#define A(name)		BIT_ULL(XROCE_A_##name)
#define TARGET		(A(PORT) | A(QPN) | A(LABEL) | A(PID))
#define CHANCE		(A(AFTER) | A(COUNT) | A(SHARE) | A(SEED))
#define PACKET		(TARGET | A(INBOUND) | A(OPERATION) | A(OPCODE) | A(PEER))

static_assert(XROCE_A_MAX < 64);

/* The attributes that each action takes, and the one that has its value. */
static const struct {
	u64 attrs;
	int value;
	const char *refusal;
} actions[] = {
	[XROCE_ACTION_DROP]	 = { PACKET | CHANCE },
	[XROCE_ACTION_DUPLICATE] = { PACKET | CHANCE },
	[XROCE_ACTION_CORRUPT]	 = { PACKET | CHANCE },
	[XROCE_ACTION_MARK]	 = { PACKET | CHANCE },
	[XROCE_ACTION_RNR]	 = { PACKET | CHANCE },
	[XROCE_ACTION_DELAY]	 = { PACKET | CHANCE, XROCE_A_DELAY },
	[XROCE_ACTION_CUT]	 = { PACKET | A(AFTER) | A(SEED), 0,
				     "a cut has no count or share" },
	[XROCE_ACTION_REFUSE]	 = { A(QPN) | A(LABEL) | A(PID) | A(VERB) | CHANCE, XROCE_A_ERRNO,
				     "a verb has no port, direction, opcode or peer" },
	[XROCE_ACTION_COMPLETE]	 = { (PACKET & ~A(OPCODE)) | CHANCE, XROCE_A_STATUS,
				     "a request's opcode goes by name" },
	[XROCE_ACTION_SPEED]	 = { A(PORT), XROCE_A_SPEED,
				     "a speed is that of a port, for as long as its rule lasts" },
};

struct request {
	struct genl_info *info;
	struct xroce_inject_rule *rule;
	int err;
};

static u32 get_u32(const struct genl_info *info, int type, u32 otherwise)
{
	return info->attrs[type] ? nla_get_u32(info->attrs[type]) : otherwise;
}

static int read_target(struct xroce_inject_target *target, struct xroce_dev *dev,
		       struct genl_info *info)
{
	struct nlattr **attrs = info->attrs;

	if (attrs[XROCE_A_PORT] && !xroce_genl_port(dev, info))
		return -EINVAL;
	target->port = get_u32(info, XROCE_A_PORT, 0);
	target->qpn = get_u32(info, XROCE_A_QPN, 0);
	if (attrs[XROCE_A_LABEL] &&
	    (nla_strscpy(target->label.text, attrs[XROCE_A_LABEL], sizeof(target->label)) <= 0 ||
	     !xroce_label_is_valid(&target->label)))
		return xroce_genl_refuse(info, XROCE_A_LABEL,
					 "a label is 1 to 31 ASCII characters, without quotes");
	if (!attrs[XROCE_A_PID])
		return 0;
	target->pid = find_get_pid(nla_get_u32(attrs[XROCE_A_PID]));
	if (target->pid)
		return 0;
	GENL_SET_ERR_MSG_FMT(info, "there is no process %u", nla_get_u32(attrs[XROCE_A_PID]));
	return -ESRCH;
}

static int check_attrs(enum xroce_action action, struct genl_info *info)
{
	int type, value = actions[action].value;
	u64 allowed = actions[action].attrs | A(DEVICE) | A(ACTION) | BIT_ULL(value);

	if (info->attrs[XROCE_A_DELAY] && action != XROCE_ACTION_DELAY)
		return xroce_genl_refuse(info, XROCE_A_DELAY, "only a delay has a time");
	for (type = 0; type <= XROCE_A_MAX; type++)
		if (info->attrs[type] && !(allowed & BIT_ULL(type)))
			return xroce_genl_refuse(info, type, actions[action].refusal ?:
						 "that action takes no such attribute");
	if ((value && GENL_REQ_ATTR_CHECK(info, value)) ||
	    (action == XROCE_ACTION_REFUSE && GENL_REQ_ATTR_CHECK(info, XROCE_A_VERB)))
		return -EINVAL;
	return 0;
}

static int check_completion(const struct xroce_inject_rule *rule, struct genl_info *info)
{
	const struct xroce_inject_key *key = &rule->key;
	u32 flags = xroce_statuses[rule->value].flags;

	if (!(key->inbound ? flags & XROCE_OF_RECEIVE : flags & ~XROCE_OF_RECEIVE))
		return xroce_genl_refuse(info, XROCE_A_STATUS, key->inbound ?
					 "no receive has that status" : "no send has that status");
	if (key->operation &&
	    (key->inbound || !(xroce_operations[key->operation].traits & XROCE_REQUEST)))
		return xroce_genl_refuse(info, XROCE_A_OPERATION,
					 "no such request completes in that direction");
	return 0;
}

static int check_rule(const struct xroce_inject_rule *rule, struct genl_info *info)
{
	const struct xroce_inject_key *key = &rule->key;

	if (key->target.pid && !pid_has_task(key->target.pid, PIDTYPE_TGID))
		return xroce_genl_refuse(info, XROCE_A_PID, "that is a thread: name its process");
	if (info->attrs[XROCE_A_COUNT] && !rule->count)
		return xroce_genl_refuse(info, XROCE_A_COUNT, "a count is at least 1");
	if (!rule->share || rule->share > XROCE_SHARE_ALL)
		return xroce_genl_refuse(info, XROCE_A_SHARE, "a share is from 0.0001% to 100%");
	if (info->attrs[XROCE_A_PEER] && ipv6_addr_any(&key->peer))
		return xroce_genl_refuse(info, XROCE_A_PEER, "no peer has that address");
	if (key->action == XROCE_ACTION_DELAY && (!rule->value || rule->value > XROCE_MAX_DELAY))
		return xroce_genl_refuse(info, XROCE_A_DELAY, "a delay is from 1us to 60s");
	if (key->action == XROCE_ACTION_SPEED && (!rule->value || rule->value > XROCE_MAX_SPEED))
		return xroce_genl_refuse(info, XROCE_A_SPEED, "a speed is up to 800 Gbit/s");
	if (key->action == XROCE_ACTION_REFUSE && (key->target.qpn || *key->target.label.text) &&
	    !(xroce_verbs[key->verb].flags & XROCE_TAKES_QP))
		return xroce_genl_refuse(info, XROCE_A_VERB, "that verb is not called on a QP");
	return key->action == XROCE_ACTION_COMPLETE ? check_completion(rule, info) : 0;
}

static int read_rule(struct xroce_inject_rule *rule, struct xroce_dev *dev, struct genl_info *info)
{
	struct xroce_inject_key *key = &rule->key;
	struct nlattr **attrs = info->attrs;

	if (GENL_REQ_ATTR_CHECK(info, XROCE_A_ACTION))
		return -EINVAL;

	key->action = nla_get_u32(attrs[XROCE_A_ACTION]);
	key->verb = get_u32(info, XROCE_A_VERB, 0);
	key->operation = get_u32(info, XROCE_A_OPERATION, 0);
	key->opcode = get_u32(info, XROCE_A_OPCODE, -1) + 1;
	key->inbound = attrs[XROCE_A_INBOUND] || key->action == XROCE_ACTION_RNR;
	if (attrs[XROCE_A_PEER])
		key->peer = nla_get_in6_addr(attrs[XROCE_A_PEER]);
	rule->after = get_u32(info, XROCE_A_AFTER, 0);
	rule->count = get_u32(info, XROCE_A_COUNT, 0);
	rule->share = get_u32(info, XROCE_A_SHARE, XROCE_SHARE_ALL);
	rule->seed = get_u32(info, XROCE_A_SEED, 1);
	rule->value = get_u32(info, actions[key->action].value, 0);
	return check_attrs(key->action, info) ?: read_target(&key->target, dev, info) ?:
	       check_rule(rule, info);
}

static int add_rule(struct xroce_dev *dev, struct request *request)
{
	int err = xroce_injector_add(dev, request->rule);

	if (err)
		GENL_SET_ERR_MSG_FMT(request->info, "a device has at most %d rules",
				     XROCE_MAX_INJECT_RULES);
	return err;
}

/* Returns why @rule could never hit @qp, or NULL. */
static const char *mismatch(const struct xroce_inject_rule *rule, const struct xroce_qp *qp)
{
	const struct xroce_inject_key *key = &rule->key;
	bool reliable = xroce_qp_is_reliable(qp);

	switch (key->action) {
	case XROCE_ACTION_RNR:
		return reliable && qp->type != IB_QPT_XRC_INI ? NULL : "never answers with RNR";
	case XROCE_ACTION_CUT:
		if (!qp->primary.loaded)
			return "has no path to cut";
		return key->target.port && key->target.port != qp->primary.flow.port ?
		       "is not using that port" : NULL;
	case XROCE_ACTION_COMPLETE:
		if (qp->type == (key->inbound ? IB_QPT_XRC_INI : IB_QPT_XRC_TGT))
			return "has no such requests";
		if (!key->inbound && !reliable &&
		    !(xroce_statuses[rule->value].flags & XROCE_OF_SEND))
			return "is unreliable, and never has that status";
		fallthrough;
	case XROCE_ACTION_REFUSE:
		return qp->type == IB_QPT_GSI ? "is the kernel's own, and could not recover" : NULL;
	default:
		return NULL;
	}
}

/* This runs under the QP's lock, so that the rule cannot outlive the QP. */
static bool add_rule_for_qp(struct xroce_runner *runner, void *arg)
{
	struct request *request = arg;
	const char *cause = mismatch(request->rule, &runner->qp);

	request->rule->path = runner->qp.primary.flow;
	request->err = cause ? xroce_genl_refuse_qp(request->info, cause) :
			       add_rule(runner->dev, request);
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
		xroce_inject_rule_free(request.rule);
	return err;
}

static bool leave_alone(struct xroce_runner *runner, void *unused)
{
	return false;
}

int xroce_genl_rule_clear(struct xroce_dev *dev, struct genl_info *info)
{
	struct xroce_inject_target target = {};
	int err = read_target(&target, dev, info);

	if (!err && info->attrs[XROCE_A_QPN])
		err = xroce_genl_visit_qp(dev, info, leave_alone, NULL);
	if (!err)
		xroce_injector_clear(dev, &target);
	if (!err && !memchr_inv(&target, 0, sizeof(target))) {
		xroce_recover_device(dev);
		xroce_delay_flush(&dev->injector->delayed);
	}
	put_pid(target.pid);
	return err;
}
