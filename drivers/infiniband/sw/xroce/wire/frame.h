/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What RoCE v2 puts around a packet: IP and UDP headers, padding and the ICRC.
 *
 * A train is several packets in one socket buffer, behind one pair of headers, for
 * UDP segmentation to take apart. All have one length, but the last may be shorter.
 */
#ifndef XROCE_WIRE_FRAME_H
#define XROCE_WIRE_FRAME_H

#include <linux/skbuff.h>
#include <linux/udp.h>
#include <net/ipv6.h>
#include <rdma/ib_verbs.h>

#include "wire/icrc.h"
#include "wire/packet.h"
#include "wire/tx_pool.h"

#define XROCE_MAX_OUTER_LEN	(sizeof(struct ipv6hdr) + sizeof(struct udphdr))
#define XROCE_MAX_FRAMED_LEN	(XROCE_MAX_PACKET_LEN + XROCE_ICRC_LEN)
#define XROCE_NO_VLAN		0xffff

/* Where packets go, or where one came from. IPv4 addresses are mapped, as in GIDs. */
struct xroce_flow {
	struct in6_addr saddr;
	struct in6_addr daddr;
	u32 flow_label;
	u16 sport;
	u8 traffic_class;
	u8 hop_limit;
	u8 sl;			/* only of what is sent */

	/* This host's end: the interface that has the address, and its port. */
	int ifindex;
	u16 vlan_id;
	u8 port;
};

static inline bool xroce_flow_is_ipv4(const struct xroce_flow *flow)
{
	return ipv6_addr_v4mapped(&flow->daddr);
}

static inline bool xroce_flows_equal(const struct xroce_flow *a, const struct xroce_flow *b)
{
	return a->port == b->port && ipv6_addr_equal(&a->saddr, &b->saddr) &&
	       ipv6_addr_equal(&a->daddr, &b->daddr);
}

/* Whether @received has come the way that @sent goes. */
static inline bool xroce_flows_opposite(const struct xroce_flow *sent,
					const struct xroce_flow *received)
{
	return sent->port == received->port && ipv6_addr_equal(&sent->saddr, &received->daddr) &&
	       ipv6_addr_equal(&sent->daddr, &received->saddr);
}

/* What follows the UDP header. */
static inline u32 xroce_framed_len(const struct xroce_tx_desc *desc)
{
	return xroce_padded_len(&desc->bytes) + XROCE_ICRC_LEN;
}

static inline u32 xroce_outer_len(const struct xroce_flow *flow)
{
	return sizeof(struct udphdr) +
	       (xroce_flow_is_ipv4(flow) ? sizeof(struct iphdr) : sizeof(struct ipv6hdr));
}

/* How many of @count packets, from the first, fit in a train with @room after its UDP header. */
u32 xroce_gso_count(const struct xroce_tx_desc *descs, u32 count, u32 room);

/*
 * Copies one packet into an IP packet, or several into a train. Without @pool it
 * is linear. Returns NULL without memory.
 */
struct sk_buff *xroce_frame(const struct xroce_tx_desc *descs, u32 count,
			    const struct xroce_flow *flow, struct xroce_tx_pool *pool);

/* The number of packets in a received IP packet or train, whose UDP header is linear. */
u32 xroce_frame_count(const struct sk_buff *skb);
/* The length of the one at @segment, with its ICRC. */
u32 xroce_frame_len(const struct sk_buff *skb, u32 segment);

/*
 * Finds the one at @segment and checks its ICRC. If it is not in one piece, it is
 * copied to @buffer. Returns 0, -EBADMSG for an impossible length, or -EILSEQ.
 * Even then @bytes->len says how long it is, which without an ICRC is negative.
 */
int xroce_unframe(const struct sk_buff *skb, u32 segment, struct xroce_bytes *bytes,
		  u8 buffer[XROCE_MAX_FRAMED_LEN]);

/* Fills in all of @flow but this host's end, from a packet's IP and UDP headers. */
void xroce_frame_flow(const struct sk_buff *skb, struct xroce_flow *flow);

/* The 40 bytes before a received datagram. @len counts from the BTH to the padding. */
void xroce_frame_grh(union rdma_network_hdr *grh, const struct xroce_flow *flow, u32 len);

#endif
