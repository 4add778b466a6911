// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/dsfield.h>
#include <net/ip.h>
#include <net/ip6_checksum.h>
#include <net/udp.h>

#include "compat.h"
#include "wire/frame.h"

#define HEADROOM	(NET_SKB_PAD + XROCE_MAX_OUTER_LEN)
/* A packet up to this length fits beside the outer headers in the smallest skb. */
#define SHORT_LEN	128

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

u32 xroce_gso_count(const struct xroce_tx_desc *descs, u32 count, u32 room)
{
	u32 n, full = xroce_framed_len(descs), total = full;

	for (n = 1; n < count && total == n * full; n++) {
		total += xroce_framed_len(&descs[n]);
		if (total > (n + 1) * full || total > room ||
		    (u16)(descs[n].psn - descs->psn) != n)
			break;
	}
	return n;
}

static void push_headers(struct sk_buff *skb, const struct xroce_flow *flow, u32 udp_len, u16 id)
{
	struct udphdr *udp = skb_push(skb, sizeof(*udp));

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
}

/* A GSO packet needs a UDP checksum, because segmentation cannot leave it out. */
static void set_up_gso(struct sk_buff *skb, const struct xroce_flow *flow, u32 count, u32 size)
{
	struct udphdr *udp = udp_hdr(skb);
	u32 len = ntohs(udp->len);

	skb_shinfo(skb)->gso_type = SKB_GSO_UDP_L4;
	skb_shinfo(skb)->gso_size = size;
	skb_shinfo(skb)->gso_segs = count;
	skb->ip_summed = CHECKSUM_PARTIAL;
	skb->csum_start = skb->transport_header;
	skb->csum_offset = offsetof(struct udphdr, check);
	if (xroce_flow_is_ipv4(flow))
		udp->check = ~udp_v4_check(len, ip_hdr(skb)->saddr, ip_hdr(skb)->daddr, 0);
	else
		udp->check = ~udp_v6_check(len, &flow->saddr, &flow->daddr, 0);
}

/* The ICRC is taken of the copy, so it is right even if the original changes. */
static void write_packet(const struct sk_buff *skb, u16 id, u8 *to, const struct xroce_bytes *bytes)
{
	u32 len = xroce_padded_len(bytes);

	/* Zero the last word first, since the padding is at its end. */
	put_unaligned_le32(0, to + len - 4);
	xroce_bytes_read(bytes, 0, to, bytes->len);
	put_unaligned_le32(xroce_icrc(skb, id, to, len), to + len);
}

struct sk_buff *xroce_frame(const struct xroce_tx_desc *descs, u32 count,
			    const struct xroce_flow *flow, struct xroce_tx_pool *pool)
{
	u32 full = xroce_framed_len(descs), i;
	u32 total = (count - 1) * full + xroce_framed_len(&descs[count - 1]);
	bool linear = !pool || total <= SHORT_LEN;
	u32 room = HEADROOM + (linear ? total : 0);
	struct sk_buff *skb;

	skb = alloc_skb(room, GFP_ATOMIC | __GFP_NOWARN);
	if (!skb)
		return NULL;
	skb_reserve(skb, HEADROOM);
	push_headers(skb, flow, sizeof(struct udphdr) + total, descs->psn);
	if (count > 1)
		set_up_gso(skb, flow, count, full);

	for (i = 0; i < count; i++) {
		u32 len = xroce_framed_len(&descs[i]);
		u8 *to = linear ? skb_put(skb, len) : xroce_tx_pool_put(pool, skb, len);

		if (!to) {
			kfree_skb_reason(skb, SKB_DROP_REASON_NOMEM);
			return NULL;
		}
		write_packet(skb, descs->psn + i, to, &descs[i].bytes);
	}
	return skb;
}

static u32 first_offset(const struct sk_buff *skb)
{
	return skb_transport_offset(skb) + sizeof(struct udphdr);
}

u32 xroce_frame_count(const struct sk_buff *skb)
{
	if (!skb_is_gso(skb))
		return 1;
	return DIV_ROUND_UP(skb->len - first_offset(skb), skb_shinfo(skb)->gso_size);
}

u32 xroce_frame_len(const struct sk_buff *skb, u32 segment)
{
	u32 size = skb_shinfo(skb)->gso_size;

	return min_not_zero(size, skb->len - first_offset(skb) - segment * size);
}

static const u8 *in_one_piece(const struct sk_buff *skb, u32 offset, u32 len, u8 *buffer)
{
	const struct skb_shared_info *info = skb_shinfo(skb);
	u32 start = skb_headlen(skb);
	int i;

	for (i = 0; i < info->nr_frags && start <= offset; i++) {
		const u8 *data = skb_frag_address_safe(&info->frags[i]);
		u32 end = start + skb_frag_size(&info->frags[i]);

		if (data && offset + len <= end)
			return data + (offset - start);
		start = end;
	}
	return skb_header_pointer(skb, offset, len, buffer);
}

/*
 * GRO keeps only the first packet's IPv4 ID, and a card on the way may give that to every segment.
 * But xroce makes a packet's ID of its PSN, so it can be restored.
 */
static bool has_right_icrc(const struct sk_buff *skb, u32 segment, const u8 *packet, u32 len)
{
	u16 psn = get_unaligned_be16(packet + XROCE_BTH_LEN - sizeof(psn));
	u16 id = ip_hdr(skb)->version == 4 ? ntohs(ip_hdr(skb)->id) + segment : psn;
	u32 icrc = get_unaligned_le32(packet + len);

	return icrc == xroce_icrc(skb, id, packet, len) ||
	       (id != psn && icrc == xroce_icrc(skb, psn, packet, len));
}

int xroce_unframe(const struct sk_buff *skb, u32 segment, struct xroce_bytes *bytes,
		  u8 buffer[XROCE_MAX_FRAMED_LEN])
{
	u32 offset = first_offset(skb) + segment * skb_shinfo(skb)->gso_size;
	u32 len = xroce_frame_len(skb, segment);
	const u8 *data = NULL;

	if (len >= XROCE_BTH_LEN + XROCE_ICRC_LEN && len <= XROCE_MAX_FRAMED_LEN)
		data = in_one_piece(skb, offset, len, buffer);
	len -= XROCE_ICRC_LEN;
	xroce_bytes_init(bytes, data, len);
	if (!data)
		return -EBADMSG;
	if (!has_right_icrc(skb, segment, data, len))
		return -EILSEQ;
	return len % 4 ? -EBADMSG : 0;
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
		/* Programs tell IPv4 from IPv6 by this header's checksum. */
		write_ipv4(&grh->roce4grh, flow, udp_len, 0);
		ip_send_check(&grh->roce4grh);
	} else {
		write_ipv6((struct ipv6hdr *)&grh->ibgrh, flow, udp_len);
	}
}
