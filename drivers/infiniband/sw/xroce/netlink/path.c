// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The netlink commands behind `xroce migrate`, `xroce wait` and `xroce backup`. */
#include "netlink/command.h"
#include "port/backup.h"
#include "transport/failover.h"

struct survey {
	struct genl_info *info;
	unsigned long live_ports;
	u32 qps;	/* the QPs that have an alternate path, or that a rule covers */
	u32 armed;
	int err;
};

static struct survey begin_survey(struct xroce_dev *dev, struct genl_info *info)
{
	guard(rcu)();
	return (struct survey){ .info = info, .live_ports = xroce_live_ports(dev) };
}

static bool refuse(struct survey *survey, const char *cause)
{
	survey->err = xroce_genl_refuse_qp(survey->info, cause);
	return false;
}

static int visit_named_qp(struct xroce_dev *dev, struct survey *survey, xroce_visit_fn visit)
{
	return xroce_genl_visit_qp(dev, survey->info, visit, survey) ?: survey->err;
}

static bool migrate(struct xroce_runner *runner, void *arg)
{
	struct xroce_qp *qp = &runner->qp;
	struct survey *survey = arg;

	xroce_backup_update(runner);
	if (!qp->alternate.loaded)
		return refuse(survey, "has no alternate path");
	if (qp->apm.state != IB_MIG_ARMED || !xroce_qp_can_receive(qp))
		return refuse(survey, "is not armed");
	if (!test_bit(qp->alternate.flow.port, &survey->live_ports))
		return refuse(survey, "would move to a port that is down");
	xroce_failover_migrate(qp, XROCE_CAUSE_COMMAND);
	return true;
}

int xroce_genl_migrate(struct xroce_dev *dev, struct genl_info *info)
{
	struct survey survey = begin_survey(dev, info);

	if (GENL_REQ_ATTR_CHECK(info, XROCE_A_QPN))
		return -EINVAL;
	return visit_named_qp(dev, &survey, migrate);
}

static bool count(struct xroce_runner *runner, void *arg)
{
	const struct xroce_qp *qp = &runner->qp;
	bool changed = xroce_backup_update(runner);
	struct survey *survey = arg;

	if (!(qp->alternate.loaded || qp->backup.on) || !xroce_qp_can_receive(qp))
		return changed;
	survey->qps++;
	survey->armed += xroce_failover_ready(qp) &&
			 test_bit(qp->alternate.flow.port, &survey->live_ports);
	return changed;
}

static bool count_named(struct xroce_runner *runner, void *survey)
{
	const struct xroce_qp *qp = &runner->qp;

	if (xroce_qp_is_datagram(qp))
		return refuse(survey, "is a datagram QP, which cannot migrate");
	if (qp->state == IB_QPS_ERR)
		return refuse(survey, "is in the error state");
	return count(runner, survey);
}

int xroce_genl_armed_get(struct xroce_dev *dev, struct genl_info *info)
{
	struct survey survey = begin_survey(dev, info);
	struct sk_buff *msg;
	void *header;
	int err = 0;

	if (info->attrs[XROCE_A_QPN])
		err = visit_named_qp(dev, &survey, count_named);
	else
		xroce_runners_visit(dev, count, &survey);
	if (err)
		return err;

	msg = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	header = msg ? genlmsg_put_reply(msg, info, &xroce_genl_family, 0, XROCE_CMD_ARMED_GET) :
		       NULL;
	if (!header || nla_put_u32(msg, XROCE_A_NUM_QPS, survey.qps) ||
	    nla_put_u32(msg, XROCE_A_NUM_ARMED, survey.armed)) {
		nlmsg_free(msg);
		return -ENOMEM;
	}
	genlmsg_end(msg, header);
	return genlmsg_reply(msg, info);
}

static int read_rule(struct xroce_backup_rule *rule, struct xroce_dev *dev, struct genl_info *info)
{
	struct nlattr **attrs = info->attrs;

	*rule = (struct xroce_backup_rule){ .balance = attrs[XROCE_A_BALANCE] };
	if (attrs[XROCE_A_AUTO]) {
		if (!attrs[XROCE_A_PEER] && !attrs[XROCE_A_VIA] && !attrs[XROCE_A_FROM] &&
		    !attrs[XROCE_A_PORT])
			return 0;
		GENL_SET_ERR_MSG(info, "an automatic backup takes no address or port");
		return -EINVAL;
	}
	if (GENL_REQ_ATTR_CHECK(info, XROCE_A_PEER) ||
	    (attrs[XROCE_A_PORT] && !xroce_genl_port(dev, info)))
		return -EINVAL;

	rule->peer = nla_get_in6_addr(attrs[XROCE_A_PEER]);
	if (xroce_rule_is_auto(rule)) {
		GENL_SET_ERR_MSG(info, "the peer's addresses must be unicast");
		return -EINVAL;
	}
	if (attrs[XROCE_A_PORT])
		rule->flow.port = nla_get_u32(attrs[XROCE_A_PORT]);
	if (attrs[XROCE_A_VIA])
		rule->flow.daddr = nla_get_in6_addr(attrs[XROCE_A_VIA]);
	if (attrs[XROCE_A_FROM])
		rule->flow.saddr = nla_get_in6_addr(attrs[XROCE_A_FROM]);
	return 0;
}

int xroce_genl_backup_add(struct xroce_dev *dev, struct genl_info *info)
{
	struct xroce_backup_rule rule;

	if (!info->attrs[XROCE_A_AUTO] &&
	    (GENL_REQ_ATTR_CHECK(info, XROCE_A_VIA) || GENL_REQ_ATTR_CHECK(info, XROCE_A_PORT)))
		return -EINVAL;
	return read_rule(&rule, dev, info) ?: xroce_backup_add(dev, &rule, info->extack);
}

int xroce_genl_backup_del(struct xroce_dev *dev, struct genl_info *info)
{
	struct xroce_backup_rule rule;

	return read_rule(&rule, dev, info) ?: xroce_backup_del(dev, &rule, info->extack);
}

struct dump {
	struct sk_buff *msg;
	const struct genl_info *info;
};

static int put_path(struct sk_buff *msg, const struct xroce_backup_rule *rule)
{
	if (xroce_rule_is_auto(rule))
		return nla_put_flag(msg, XROCE_A_AUTO);
	return nla_put_in6_addr(msg, XROCE_A_PEER, &rule->peer) ?:
	       nla_put_in6_addr(msg, XROCE_A_VIA, &rule->flow.daddr) ?:
	       nla_put_in6_addr(msg, XROCE_A_FROM, &rule->flow.saddr) ?:
	       nla_put_u32(msg, XROCE_A_PORT, rule->flow.port);
}

static int put_rule(const struct xroce_dev *dev, const struct xroce_backup_rule *rule, void *arg)
{
	const struct dump *dump = arg;
	const struct nlattr *name = dump->info->attrs[XROCE_A_DEVICE];
	const struct ib_device *ibdev = &dev->ibdev;
	struct sk_buff *msg = dump->msg;
	void *header;

	if (!rdma_dev_access_netns(ibdev, genl_info_net(dump->info)) ||
	    (name && nla_strcmp(name, ibdev->name)))
		return 0;

	header = genlmsg_put(msg, dump->info->snd_portid, dump->info->snd_seq, &xroce_genl_family,
			     NLM_F_MULTI, XROCE_CMD_BACKUP_GET);
	if (!header || nla_put_string(msg, XROCE_A_DEVICE, ibdev->name) || put_path(msg, rule) ||
	    (rule->balance && nla_put_flag(msg, XROCE_A_BALANCE))) {
		genlmsg_cancel(msg, header);
		return -EMSGSIZE;
	}
	genlmsg_end(msg, header);
	return 0;
}

/* The request may name a device, which must then exist. */
int xroce_genl_backup_dump(struct sk_buff *msg, struct netlink_callback *cb)
{
	struct dump dump = { msg, genl_info_dump(cb) };

	if (dump.info->attrs[XROCE_A_DEVICE]) {
		struct xroce_dev *dev = xroce_genl_device(dump.info);

		if (!dev)
			return -ENODEV;
		ib_device_put(&dev->ibdev);
	}
	return xroce_backup_for_each(&cb->args[0], put_rule, &dump) ? msg->len : 0;
}
