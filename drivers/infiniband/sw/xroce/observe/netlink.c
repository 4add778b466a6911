// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/genetlink.h>
#include <rdma/ib_verbs.h>
#include <uapi/rdma/xroce-netlink.h>

#include "observe/netlink.h"

static xroce_add_fn add_device __ro_after_init;

static const struct nla_policy policy[XROCE_A_MAX + 1] = {
	[XROCE_A_DEVICE]	= { .type = NLA_NUL_STRING },
	[XROCE_A_INTERFACE]	= { .type = NLA_NUL_STRING },
};

/* Adds to @count for each reference that it takes, also if it then fails. */
static int get_netdevs(struct genl_info *info, struct net_device **netdevs, unsigned int *count)
{
	const struct nlattr *attr;
	int left;

	nla_for_each_attr_type(attr, XROCE_A_INTERFACE, genlmsg_data(info->genlhdr),
			       genlmsg_len(info->genlhdr), left) {
		const char *name = nla_data(attr);

		if (*count == XROCE_MAX_PORTS) {
			GENL_SET_ERR_MSG_FMT(info, "a device has at most %d ports",
					     XROCE_MAX_PORTS);
			return -E2BIG;
		}
		netdevs[*count] = dev_get_by_name(genl_info_net(info), name);
		if (!netdevs[*count]) {
			GENL_SET_ERR_MSG_FMT(info, "there is no interface named %.40s", name);
			return -ENODEV;
		}
		++*count;
	}
	return 0;
}

static int do_add(struct sk_buff *skb, struct genl_info *info)
{
	struct net_device *netdevs[XROCE_MAX_PORTS];
	unsigned int count = 0;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, XROCE_A_DEVICE) ||
	    GENL_REQ_ATTR_CHECK(info, XROCE_A_INTERFACE))
		return -EINVAL;

	err = get_netdevs(info, netdevs, &count);
	if (!err)
		err = add_device(nla_data(info->attrs[XROCE_A_DEVICE]), netdevs, count,
				 info->extack);
	while (count--)
		dev_put(netdevs[count]);
	return err;
}

static const struct genl_small_ops commands[] = {
	{ .cmd = XROCE_CMD_ADD, .doit = do_add, .flags = GENL_ADMIN_PERM },
};

static struct genl_family family __ro_after_init = {
	.name = XROCE_GENL_NAME,
	.version = XROCE_GENL_VERSION,
	.maxattr = XROCE_A_MAX,
	.policy = policy,
	.netnsok = true,
	.parallel_ops = true,
	.module = THIS_MODULE,
	.small_ops = commands,
	.n_small_ops = ARRAY_SIZE(commands),
};

int __init xroce_netlink_init(xroce_add_fn add)
{
	add_device = add;
	return genl_register_family(&family);
}

void xroce_netlink_exit(void)
{
	genl_unregister_family(&family);
}
