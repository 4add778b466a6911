// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/netfilter_ipv4.h>
#include <net/sch_generic.h>
#include <net/xfrm.h>

#include "net/receive.h"
#include "net/train.h"

/* A capture could not decode a train, on either end of a veth pair. */
static bool is_captured(struct net_device *netdev)
{
	const struct net_device_ops *ops = netdev->netdev_ops;
	struct net_device *peer = ops->ndo_get_peer_dev ? ops->ndo_get_peer_dev(netdev) : NULL;

	return dev_nit_active(netdev) || (peer && dev_nit_active(peer));
}

/* A qdisc that shapes or drops, as netem and tbf do, is meant to do so packet by packet. */
static bool is_shaped(struct net_device *netdev)
{
	const struct netdev_queue *queue = netdev_get_tx_queue(netdev, 0);

	return rcu_dereference_bh(queue->qdisc)->enqueue &&
	       !(rcu_dereference_bh(queue->qdisc)->flags & TCQ_F_CAN_BYPASS);
}

bool xroce_carries_trains(struct net_device *netdev)
{
	return netdev->features & NETIF_F_GSO_UDP_L4 && !is_shaped(netdev) && !is_captured(netdev);
}

static bool is_train(struct sk_buff *skb, u8 family)
{
	u8 protocol = family == NFPROTO_IPV4 ? ip_hdr(skb)->protocol : ipv6_hdr(skb)->nexthdr;

	if (!skb_is_gso(skb) || (skb_shinfo(skb)->gso_type & ~SKB_GSO_DODGY) != SKB_GSO_UDP_L4 ||
	    protocol != IPPROTO_UDP)
		return false;
	return pskb_may_pull(skb, skb_transport_offset(skb) + sizeof(struct udphdr)) &&
	       udp_hdr(skb)->dest == htons(ROCE_V2_UDP_DPORT) &&
	       xroce_frame_count(skb) <= UDP_MAX_SEGMENTS;
}

/*
 * UDP takes a train apart before it calls a tunnel socket, which costs more than all that
 * the driver does. So this takes trains just before UDP, when the firewall has had its say.
 */
static unsigned int take_train(void *sk, struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (!is_train(skb, state->pf) ||
	    !xfrm_policy_check(sk, XFRM_POLICY_IN, skb, ((struct sock *)sk)->sk_family))
		return NF_ACCEPT;
	xroce_receive_udp(sk, skb);
	return NF_STOLEN;
}

int xroce_trains_admit(struct nf_hook_ops *hook, struct sock *sk)
{
	*hook = (struct nf_hook_ops){
		.hook = take_train,
		.priv = sk,
		.pf = sk->sk_family == AF_INET ? NFPROTO_IPV4 : NFPROTO_IPV6,
		.hooknum = NF_INET_LOCAL_IN,
		.priority = NF_IP_PRI_LAST,
	};
	return nf_register_net_hook(sock_net(sk), hook);
}

void xroce_trains_refuse(struct nf_hook_ops *hook)
{
	nf_unregister_net_hook(sock_net(hook->priv), hook);
}
