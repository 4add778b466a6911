/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What RoCE v2 puts around a packet: IP and UDP headers, padding and the ICRC. */
#ifndef XROCE_WIRE_FRAME_H
#define XROCE_WIRE_FRAME_H

#include <linux/skbuff.h>
#include <linux/udp.h>
#include <net/ipv6.h>
#include <rdma/ib_verbs.h>

#include "wire/icrc.h"

#define XROCE_MAX_OUTER_LEN	(sizeof(struct ipv6hdr) + sizeof(struct udphdr))
#define XROCE_HEADROOM		(NET_SKB_PAD + XROCE_MAX_OUTER_LEN)
#define XROCE_MAX_TRAILER_LEN	(3 + XROCE_ICRC_LEN)
#define XROCE_NO_VLAN		0xffff

/* Where packets go, or where one came from. IPv4 addresses are mapped, as in GIDs. */
struct xroce_flow {
	struct in6_addr saddr;
	struct in6_addr daddr;
	u32 flow_label;
	u16 sport;
	u8 traffic_class;
	u8 hop_limit;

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

/* Turns a packet from xroce_packet_alloc() into an IP packet. Returns 0 or -ENOMEM. */
int xroce_frame(struct sk_buff *skb, const struct xroce_flow *flow);

/* Fills in all of @flow but this host's end, from a packet's IP and UDP headers. */
void xroce_frame_flow(const struct sk_buff *skb, struct xroce_flow *flow);

/* The 40 bytes before a received datagram. @len counts from the BTH to the padding. */
void xroce_frame_grh(union rdma_network_hdr *grh, const struct xroce_flow *flow, u32 len);

#endif
