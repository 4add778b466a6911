// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/arp.h>
#include <net/ip.h>
#include <net/ip6_route.h>

#include "compat.h"
#include "net/tentative.h"

bool xroce_peer_is_unresolved(struct dst_entry *dst, const struct xroce_flow *flow)
{
	struct neighbour *neighbour = NULL;

	if (dst->dev->flags & (IFF_LOOPBACK | IFF_NOARP))
		return false;
	if (xroce_flow_is_ipv4(flow)) {
		__be32 daddr = flow->daddr.s6_addr32[3];

		if (dst_rtable(dst)->rt_gw_family)
			return false;
		neighbour = __ipv4_neigh_lookup_noref(dst->dev, (__force u32)daddr);
	} else if (IS_ENABLED(CONFIG_IPV6)) {
		if (dst_rt6_info(dst)->rt6i_flags & RTF_GATEWAY)
			return false;
		neighbour = __ipv6_neigh_lookup_noref(dst->dev, &flow->daddr);
	}
	return !neighbour || !(READ_ONCE(neighbour->nud_state) & NUD_VALID);
}

int xroce_broadcast_frame(struct net_device *netdev, bool ipv4, struct sk_buff *skb)
{
	u16 protocol = ipv4 ? ETH_P_IP : ETH_P_IPV6;

	if (ipv4)
		ip_send_check(ip_hdr(skb));
	skb->dev = netdev;
	skb->protocol = htons(protocol);
	if (skb_cow_head(skb, LL_RESERVED_SPACE(netdev)) ||
	    dev_hard_header(skb, netdev, protocol, netdev->broadcast, NULL, skb->len) < 0) {
		kfree_skb(skb);
		return -ENOMEM;
	}
	return dev_queue_xmit(skb);
}
