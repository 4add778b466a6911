// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/netfilter_ipv4.h>
#include <net/udp_tunnel.h>
#include <net/xfrm.h>

#include "compat.h"
#include "net/rx.h"
#include "net/socket.h"

struct xroce_socket {
	struct socket *sock;
	struct nf_hook_ops hook;	/* must outlive @sock by an RCU grace period */
};

struct xroce_sockets {
	struct list_head link;
	struct net *net;
	unsigned int users;
	struct xroce_socket ipv4;
	struct xroce_socket ipv6;	/* its @sock is NULL on a kernel without IPv6 */
	struct rcu_head rcu;
};

static LIST_HEAD(namespaces);
static DEFINE_MUTEX(namespaces_lock);

static int receive(struct sock *sk, struct sk_buff *skb)
{
	struct xroce_run run;

	xroce_run_begin_receiving(&run);
	xroce_rx_skb(&run, sock_net(sk), skb);
	xroce_run_finish(&run);
	return 0;
}

/* The UDP checksum is not checked, because the ICRC covers the same bytes. */
static bool is_roce(struct sk_buff *skb, u8 family)
{
	u8 protocol = family == NFPROTO_IPV4 ? ip_hdr(skb)->protocol : ipv6_hdr(skb)->nexthdr;
	u32 offset = skb_transport_offset(skb);

	if (protocol != IPPROTO_UDP || !pskb_may_pull(skb, offset + sizeof(struct udphdr)) ||
	    udp_hdr(skb)->dest != htons(ROCE_V2_UDP_DPORT))
		return false;
	if (!skb_is_gso(skb))
		return ntohs(udp_hdr(skb)->len) == skb->len - offset;
	return (skb_shinfo(skb)->gso_type & ~SKB_GSO_DODGY) == SKB_GSO_UDP_L4 &&
	       xroce_frame_count(skb) <= UDP_MAX_SEGMENTS;
}

/*
 * Takes packets after the firewall and just before UDP. UDP would give the socket nothing from a
 * VRF, and would segment a GSO or GRO packet, which costs more than all that the driver does. The
 * socket gets what this hook leaves, such as packets with IPv6 extension headers.
 */
static unsigned int take_packet(void *sk, struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (!is_roce(skb, state->pf))
		return NF_ACCEPT;
	if (!xfrm_policy_check(sk, XFRM_POLICY_IN, skb, ((struct sock *)sk)->sk_family))
		return NF_DROP;
	receive(sk, skb);
	return NF_STOLEN;
}

static int open_socket(struct net *net, u8 family, struct xroce_socket *socket)
{
	/* RoCE packets have no UDP checksum, even over IPv6, because the ICRC covers more. */
	struct udp_port_cfg port = {
		.family = family,
		.local_udp_port = htons(ROCE_V2_UDP_DPORT),
		.ipv6_v6only = true,
	};
	struct udp_tunnel_sock_cfg tunnel = {
		.encap_type = 1,
		.encap_rcv = receive,
	};
	int err = udp_sock_create(net, &port, &socket->sock);

	if (err)
		return err;
	setup_udp_tunnel_sock(net, socket->sock->sk, &tunnel);
	/* GRO then joins packets that have a UDP checksum, as a GSO packet's segments do. */
	udp_set_bit(GRO_ENABLED, socket->sock->sk);
	socket->hook = (struct nf_hook_ops){
		.hook = take_packet,
		.priv = socket->sock->sk,
		.pf = family == AF_INET ? NFPROTO_IPV4 : NFPROTO_IPV6,
		.hooknum = NF_INET_LOCAL_IN,
		.priority = NF_IP_PRI_LAST,
	};
	err = nf_register_net_hook(net, &socket->hook);
	if (err)
		udp_tunnel_sock_release(socket->sock->sk);
	return err;
}

static void close_socket(struct xroce_socket *socket)
{
	nf_unregister_net_hook(sock_net(socket->sock->sk), &socket->hook);
	udp_tunnel_sock_release(socket->sock->sk);
}

static int open_sockets(struct xroce_sockets *sockets)
{
	int err = open_socket(sockets->net, AF_INET, &sockets->ipv4);

	if (err || !ipv6_mod_enabled())
		return err;
	err = open_socket(sockets->net, AF_INET6, &sockets->ipv6);
	if (err)
		close_socket(&sockets->ipv4);
	return err;
}

static struct xroce_sockets *find_sockets(const struct net *net)
{
	struct xroce_sockets *sockets;

	list_for_each_entry(sockets, &namespaces, link)
		if (net_eq(sockets->net, net))
			return sockets;
	return NULL;
}

int xroce_sockets_get(struct net *net, struct netlink_ext_ack *extack)
{
	struct xroce_sockets *sockets;
	int err;

	guard(mutex)(&namespaces_lock);
	sockets = find_sockets(net);
	if (sockets) {
		sockets->users++;
		return 0;
	}

	sockets = kzalloc(sizeof(*sockets), GFP_KERNEL);
	if (!sockets)
		return -ENOMEM;
	sockets->net = net;
	sockets->users = 1;
	err = open_sockets(sockets);
	if (err == -EADDRINUSE)
		NL_SET_ERR_MSG(extack, "UDP port 4791 is in use in this namespace (by rdma_rxe?)");
	if (err)
		kfree_rcu(sockets, rcu);
	else
		list_add(&sockets->link, &namespaces);
	return err;
}

void xroce_sockets_put(struct net *net)
{
	struct xroce_sockets *sockets;

	guard(mutex)(&namespaces_lock);
	sockets = find_sockets(net);
	if (--sockets->users)
		return;
	list_del(&sockets->link);
	if (sockets->ipv6.sock)
		close_socket(&sockets->ipv6);
	close_socket(&sockets->ipv4);
	kfree_rcu(sockets, rcu);
}
