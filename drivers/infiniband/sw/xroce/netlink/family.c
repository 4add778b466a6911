// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <uapi/rdma/xroce-inject.h>

#include "netlink/command.h"
#include "netlink/family.h"

static xroce_add_fn add_device __ro_after_init;

static const struct nla_policy policy[XROCE_A_MAX + 1] = {
	[XROCE_A_DEVICE]	= { .type = NLA_NUL_STRING },
	[XROCE_A_INTERFACE]	= { .type = NLA_NUL_STRING },
	[XROCE_A_PORT]		= { .type = NLA_U32 },
	[XROCE_A_ENABLED]	= NLA_POLICY_MAX(NLA_U8, 1),
	[XROCE_A_QPN]		= { .type = NLA_U32 },
	[XROCE_A_PEER]		= NLA_POLICY_EXACT_LEN(sizeof(struct in6_addr)),
	[XROCE_A_VIA]		= NLA_POLICY_EXACT_LEN(sizeof(struct in6_addr)),
	[XROCE_A_FROM]		= NLA_POLICY_EXACT_LEN(sizeof(struct in6_addr)),
	[XROCE_A_CQN]		= { .type = NLA_U32 },
	[XROCE_A_SRQN]		= { .type = NLA_U32 },
	[XROCE_A_ACTION]	= NLA_POLICY_RANGE(NLA_U32, XROCE_ACTION_DROP, XROCE_ACTION_SPEED),
	[XROCE_A_INBOUND]	= { .type = NLA_FLAG },
	[XROCE_A_AFTER]		= { .type = NLA_U32 },
	[XROCE_A_COUNT]		= { .type = NLA_U32 },
	[XROCE_A_SHARE]		= { .type = NLA_U32 },
	[XROCE_A_SEED]		= { .type = NLA_U32 },
	[XROCE_A_DELAY]		= { .type = NLA_U32 },
	[XROCE_A_AUTO]		= { .type = NLA_FLAG },
	[XROCE_A_BALANCE]	= { .type = NLA_FLAG },
	[XROCE_A_PROFILE]	= NLA_POLICY_MIN_LEN(sizeof_field(struct xroce_profile, name)),
	[XROCE_A_PID]		= { .type = NLA_U32 },
	[XROCE_A_LABEL]		= { .type = NLA_NUL_STRING },
	[XROCE_A_OPERATION]	= NLA_POLICY_MAX(NLA_U32, XROCE_OPERATION_CNP),
	[XROCE_A_OPCODE]	= NLA_POLICY_MAX(NLA_U32, U8_MAX),
	[XROCE_A_VERB]		= NLA_POLICY_MAX(NLA_U32, XROCE_NUM_VERBS - 1),
	[XROCE_A_ERRNO]		= NLA_POLICY_RANGE(NLA_U32, 1, XROCE_MAX_ERRNO),
	[XROCE_A_STATUS]	= NLA_POLICY_MAX(NLA_U32, IB_WC_GENERAL_ERR),
	[XROCE_A_SPEED]		= { .type = NLA_U32 },
};

struct net_device *xroce_genl_netdev(const struct nlattr *attr, struct genl_info *info)
{
	const char *name = nla_data(attr);
	struct net_device *netdev = dev_get_by_name(genl_info_net(info), name);

	if (!netdev)
		GENL_SET_ERR_MSG_FMT(info, "there is no interface named %.40s", name);
	return netdev;
}

struct xroce_port *xroce_genl_port(struct xroce_dev *dev, struct genl_info *info)
{
	u32 num;

	if (GENL_REQ_ATTR_CHECK(info, XROCE_A_PORT))
		return NULL;
	num = nla_get_u32(info->attrs[XROCE_A_PORT]);
	if (rdma_is_port_valid(&dev->ibdev, num))
		return xroce_dev_port(dev, num);
	GENL_SET_ERR_MSG_FMT(info, "%.40s has no port %u", dev->ibdev.name, num);
	return NULL;
}

/* Adds one to *@count for each reference that it takes, even if it fails afterwards. */
static int get_netdevs(struct genl_info *info, struct net_device **netdevs, unsigned int *count)
{
	const struct nlattr *attr;
	int left;

	nla_for_each_attr(attr, genlmsg_data(info->genlhdr), genlmsg_len(info->genlhdr), left) {
		if (nla_type(attr) != XROCE_A_INTERFACE)
			continue;
		if (*count == XROCE_MAX_PORTS) {
			GENL_SET_ERR_MSG_FMT(info, "a device has at most %d ports",
					     XROCE_MAX_PORTS);
			return -E2BIG;
		}
		netdevs[*count] = xroce_genl_netdev(attr, info);
		if (!netdevs[*count])
			return -ENODEV;
		++*count;
	}
	return 0;
}

static int read_profile(struct xroce_profile *profile, struct genl_info *info)
{
	const struct nlattr *attr = info->attrs[XROCE_A_PROFILE];

	if (!attr)
		return 0;
	if (nla_len(attr) > sizeof(*profile))
		return xroce_genl_refuse(info, XROCE_A_PROFILE, "the tool is newer than xroce.ko");
	memcpy(profile, nla_data(attr), nla_len(attr));
	return xroce_profile_check(profile, info->extack);
}

static int do_add(struct sk_buff *skb, struct genl_info *info)
{
	struct xroce_profile profile = xroce_default_profile;
	struct net_device *netdevs[XROCE_MAX_PORTS];
	unsigned int count = 0;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, XROCE_A_DEVICE) ||
	    GENL_REQ_ATTR_CHECK(info, XROCE_A_INTERFACE))
		return -EINVAL;

	err = read_profile(&profile, info) ?: get_netdevs(info, netdevs, &count);
	if (!err)
		err = add_device(nla_data(info->attrs[XROCE_A_DEVICE]), netdevs, count, &profile,
				 info->extack);
	while (count--)
		dev_put(netdevs[count]);
	return err;
}

struct xroce_dev *xroce_genl_device(const struct genl_info *info)
{
	struct xroce_dev *dev;
	const char *name;

	if (GENL_REQ_ATTR_CHECK(info, XROCE_A_DEVICE))
		return NULL;
	name = nla_data(info->attrs[XROCE_A_DEVICE]);
	dev = xroce_dev_get(name);
	if (dev && rdma_dev_access_netns(&dev->ibdev, genl_info_net(info)))
		return dev;
	if (dev)
		ib_device_put(&dev->ibdev);
	GENL_SET_ERR_MSG_FMT(info, "there is no xroce device named %.40s", name);
	return NULL;
}

int xroce_genl_visit_qp(struct xroce_dev *dev, struct genl_info *info, xroce_visit_fn visit,
			void *arg)
{
	u32 qpn = nla_get_u32(info->attrs[XROCE_A_QPN]);

	if (xroce_runner_visit(dev, qpn, visit, arg))
		return 0;
	GENL_SET_ERR_MSG_FMT(info, "there is no QP %u", qpn);
	return -ENOENT;
}

int xroce_genl_refuse(struct genl_info *info, int type, const char *cause)
{
	NL_SET_BAD_ATTR(info->extack, info->attrs[type]);
	GENL_SET_ERR_MSG_FMT(info, "%s", cause);
	return -EINVAL;
}

int xroce_genl_refuse_qp(struct genl_info *info, const char *cause)
{
	GENL_SET_ERR_MSG_FMT(info, "QP %u %s", nla_get_u32(info->attrs[XROCE_A_QPN]), cause);
	return -EINVAL;
}

static int do_on_device(struct sk_buff *skb, struct genl_info *info)
{
	static int (* const handlers[])(struct xroce_dev *dev, struct genl_info *info) = {
		[XROCE_CMD_PORT_SET]	= xroce_genl_port_set,
		[XROCE_CMD_PORT_ATTACH]	= xroce_genl_port_attach,
		[XROCE_CMD_MIGRATE]	= xroce_genl_migrate,
		[XROCE_CMD_ARMED_GET]	= xroce_genl_armed_get,
		[XROCE_CMD_BACKUP_ADD]	= xroce_genl_backup_add,
		[XROCE_CMD_BACKUP_DEL]	= xroce_genl_backup_del,
		[XROCE_CMD_FAULT_ADD]	= xroce_genl_rule_add,
		[XROCE_CMD_FAIL]	= xroce_genl_fail,
		[XROCE_CMD_FAULT_CLEAR]	= xroce_genl_rule_clear,
	};
	struct xroce_dev *dev;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, XROCE_A_DEVICE))
		return -EINVAL;
	dev = xroce_genl_device(info);
	if (!dev)
		return -ENODEV;
	err = handlers[info->genlhdr->cmd](dev, info);
	ib_device_put(&dev->ibdev);
	return err;
}

static const struct genl_ops commands[] = {
	{ .cmd = XROCE_CMD_ADD, .doit = do_add, .flags = GENL_ADMIN_PERM },
	{ .cmd = XROCE_CMD_PORT_SET, .doit = do_on_device, .flags = GENL_ADMIN_PERM },
	{ .cmd = XROCE_CMD_PORT_ATTACH, .doit = do_on_device, .flags = GENL_ADMIN_PERM },
	{ .cmd = XROCE_CMD_MIGRATE, .doit = do_on_device, .flags = GENL_ADMIN_PERM },
	{ .cmd = XROCE_CMD_ARMED_GET, .doit = do_on_device },
	{ .cmd = XROCE_CMD_BACKUP_ADD, .doit = do_on_device, .flags = GENL_ADMIN_PERM },
	{ .cmd = XROCE_CMD_BACKUP_DEL, .doit = do_on_device, .flags = GENL_ADMIN_PERM },
	{ .cmd = XROCE_CMD_BACKUP_GET, .dumpit = xroce_genl_backup_dump },
	{ .cmd = XROCE_CMD_STATUS_GET, .dumpit = xroce_genl_status_dump },
	{ .cmd = XROCE_CMD_WATCH, .doit = xroce_genl_watch },
	{ .cmd = XROCE_CMD_FAULT_ADD, .doit = do_on_device, .flags = GENL_ADMIN_PERM },
	{ .cmd = XROCE_CMD_FAIL, .doit = do_on_device, .flags = GENL_ADMIN_PERM },
	{ .cmd = XROCE_CMD_FAULT_CLEAR, .doit = do_on_device, .flags = GENL_ADMIN_PERM },
	{ .cmd = XROCE_CMD_FAULT_GET, .dumpit = xroce_genl_status_dump },
};

struct genl_family xroce_genl_family __ro_after_init = {
	.name = XROCE_GENL_NAME,
	.version = XROCE_GENL_VERSION,
	.maxattr = XROCE_A_MAX,
	.policy = policy,
	.netnsok = true,
	.parallel_ops = true,
	.module = THIS_MODULE,
	.ops = commands,
	.n_ops = ARRAY_SIZE(commands),
};

int __init xroce_netlink_init(xroce_add_fn add)
{
	add_device = add;
	return genl_register_family(&xroce_genl_family);
}

void xroce_netlink_exit(void)
{
	genl_unregister_family(&xroce_genl_family);
}
