// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/unaligned.h>
#include <net/dsfield.h>
#include <net/ip.h>

#include "wire/frame.h"
#include "wire/packet.h"

static void write_ipv4(struct iphdr *ip, const struct xroce_flow *flow, u32 udp_len, u16 id)
{
	*ip = (struct iphdr){
		.version = 4,
		.ihl = sizeof(*ip) / 4,
		.tos = flow->traffic_class,
		.tot_len = htons(sizeof(*ip) + udp_len),
		.id = htons(id),
		.frag_off = htons(IP_DF),
		.ttl = flow->hop_limit,
		.protocol = IPPROTO_UDP,
		.saddr = flow->saddr.s6_addr32[3],
		.daddr = flow->daddr.s6_addr32[3],
	};
}

static void write_ipv6(struct ipv6hdr *ip, const struct xroce_flow *flow, u32 udp_len)
{
	ip6_flow_hdr(ip, flow->traffic_class, htonl(flow->flow_label));
	ip->payload_len = htons(udp_len);
	ip->nexthdr = IPPROTO_UDP;
	ip->hop_limit = flow->hop_limit;
	ip->saddr = flow->saddr;
	ip->daddr = flow->daddr;
}

int xroce_frame(struct sk_buff *skb, const struct xroce_flow *flow)
{
	u16 id = xroce_packet_stamp(skb)->psn;
	u32 pad = -skb->len & 3;
	struct udphdr *udp;
	u8 *trailer;
	u32 udp_len;

	trailer = xroce_packet_put(skb, pad + XROCE_ICRC_LEN);
	if (!trailer)
		return -ENOMEM;
	memset(trailer, 0, pad);
	memset(skb->cb, 0, sizeof(skb->cb));

	udp = skb_push(skb, sizeof(*udp));
	udp_len = skb->len;
	skb_reset_transport_header(skb);
	*udp = (struct udphdr){
		.source = htons(flow->sport),
		.dest = htons(ROCE_V2_UDP_DPORT),
		.len = htons(udp_len),
	};

	if (xroce_flow_is_ipv4(flow))
		write_ipv4(skb_push(skb, sizeof(struct iphdr)), flow, udp_len, id);
	else
		write_ipv6(skb_push(skb, sizeof(struct ipv6hdr)), flow, udp_len);
	skb_reset_network_header(skb);

	put_unaligned_le32(xroce_icrc(skb), trailer + pad);
	return 0;
}

void xroce_frame_flow(const struct sk_buff *skb, struct xroce_flow *flow)
{
	*flow = (struct xroce_flow){ .sport = ntohs(udp_hdr(skb)->source) };

	if (ip_hdr(skb)->version == 4) {
		const struct iphdr *ip = ip_hdr(skb);

		ipv6_addr_set_v4mapped(ip->saddr, &flow->saddr);
		ipv6_addr_set_v4mapped(ip->daddr, &flow->daddr);
		flow->traffic_class = ip->tos;
		flow->hop_limit = ip->ttl;
	} else {
		const struct ipv6hdr *ip = ipv6_hdr(skb);

		flow->saddr = ip->saddr;
		flow->daddr = ip->daddr;
		flow->flow_label = ntohl(ip6_flowlabel(ip));
		flow->traffic_class = ipv6_get_dsfield(ip);
		flow->hop_limit = ip->hop_limit;
	}
}

void xroce_frame_grh(union rdma_network_hdr *grh, const struct xroce_flow *flow, u32 len)
{
	u32 udp_len = sizeof(struct udphdr) + len + XROCE_ICRC_LEN;

	memset(grh, 0, sizeof(*grh));
	if (xroce_flow_is_ipv4(flow)) {
		/* Readers tell the two versions apart by this header's checksum. */
		write_ipv4(&grh->roce4grh, flow, udp_len, 0);
		ip_send_check(&grh->roce4grh);
	} else {
		write_ipv6((struct ipv6hdr *)&grh->ibgrh, flow, udp_len);
	}
}
