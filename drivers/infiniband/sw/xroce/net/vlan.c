// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/bitfield.h>
#include <linux/if_vlan.h>
#include <net/route.h>

#include "net/vlan.h"

/* The fields of an skb->priority that carries a service level. */
#define PRIORITY_OWNER	GENMASK(31, 16)
#define PRIORITY_LEVEL	GENMASK(10, 8)
#define PRIORITY_PLAIN	GENMASK(7, 0)
#define OWNER		0x7872

u32 xroce_skb_priority(const struct xroce_flow *flow, bool from_above)
{
	u32 plain = rt_tos2priority(flow->traffic_class);
	u32 level = flow->sl & FIELD_MAX(PRIORITY_LEVEL);

	/* A program that has chosen no service level has level 0. The egress map then decides. */
	if (!IS_ENABLED(CONFIG_NETFILTER_EGRESS) || !from_above || !level)
		return plain;
	return FIELD_PREP(PRIORITY_OWNER, OWNER) | FIELD_PREP(PRIORITY_LEVEL, level) | plain;
}

static unsigned int set_level(void *unused, struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (FIELD_GET(PRIORITY_OWNER, skb->priority) != OWNER)
		return NF_ACCEPT;
	if (skb_vlan_tag_present(skb))
		skb->vlan_tci = (skb->vlan_tci & ~VLAN_PRIO_MASK) |
				FIELD_GET(PRIORITY_LEVEL, skb->priority) << VLAN_PRIO_SHIFT;
	skb->priority &= PRIORITY_PLAIN;
	return NF_ACCEPT;
}

int xroce_vlan_hook(struct nf_hook_ops *hook, struct net_device *netdev)
{
	*hook = (struct nf_hook_ops){
		.hook = set_level,
		.dev = netdev,
		.pf = NFPROTO_NETDEV,
		.hooknum = NF_NETDEV_EGRESS,
		.priority = INT_MIN,
	};
	if (!IS_ENABLED(CONFIG_NETFILTER_EGRESS))
		return 0;
	return nf_register_net_hook(dev_net(netdev), hook);
}

void xroce_vlan_unhook(struct nf_hook_ops *hook)
{
	if (IS_ENABLED(CONFIG_NETFILTER_EGRESS))
		nf_unregister_net_hook(dev_net(hook->dev), hook);
}
