/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Framing: what RoCE v2 puts around a packet, which is IP and UDP headers, padding and the ICRC.
 *
 * A UDP GSO packet has several RoCE packets in one skb, behind one IP and one UDP header. Each is a
 * segment with its own ICRC. Their PSNs are consecutive, and all have one length, but the last may
 * be shorter.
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
	u8 sl;		/* the service level; not known for a received packet */

	/* The local end: the interface that has the address, its VLAN and its port. */
	u8 port;
	u16 vlan_id;
	int ifindex;
	u64 netns;	/* the cookie of the interface's namespace, or 0 if that is the port's */
};

static inline bool xroce_flow_is_ipv4(const struct xroce_flow *flow)
{
	return ipv6_addr_v4mapped(&flow->daddr);
}

static inline bool xroce_flows_equal(const struct xroce_flow *a, const struct xroce_flow *b)
{
	return a->port == b->port && a->netns == b->netns &&
	       ipv6_addr_equal(&a->saddr, &b->saddr) && ipv6_addr_equal(&a->daddr, &b->daddr);
}

/* Whether @received has come by the path that @sent leaves by. */
static inline bool xroce_flows_opposite(const struct xroce_flow *sent,
					const struct xroce_flow *received)
{
	return sent->port == received->port && sent->netns == received->netns &&
	       ipv6_addr_equal(&sent->saddr, &received->daddr) &&
	       ipv6_addr_equal(&sent->daddr, &received->saddr);
}

/* Gives @flow the addresses and the local end of @path, and leaves the rest as it is. */
static inline void xroce_flow_set_path(struct xroce_flow *flow, const struct xroce_flow *path)
{
	flow->saddr = path->saddr;
	flow->daddr = path->daddr;
	flow->port = path->port;
	flow->ifindex = path->ifindex;
	flow->netns = path->netns;
}

/* The same with the opposite of @path. */
static inline void xroce_flow_set_way_back(struct xroce_flow *flow, const struct xroce_flow *path)
{
	xroce_flow_set_path(flow, path);
	swap(flow->saddr, flow->daddr);
}

/* Returns the length of the UDP payload: the packet, its padding and its ICRC. */
static inline u32 xroce_framed_len(const struct xroce_tx_desc *desc)
{
	return xroce_padded_len(&desc->bytes) + XROCE_ICRC_LEN;
}

static inline u32 xroce_outer_len(const struct xroce_flow *flow)
{
	return sizeof(struct udphdr) +
	       (xroce_flow_is_ipv4(flow) ? sizeof(struct iphdr) : sizeof(struct ipv6hdr));
}

/* Returns how many of @count packets fit in one GSO packet with @room after its UDP header. */
u32 xroce_gso_count(const struct xroce_tx_desc *descs, u32 count, u32 room);

/*
 * Copies one packet into an skb, or several into a GSO skb. The bytes go into pages of @pool, or
 * into the linear part if @pool is NULL. Returns NULL without memory.
 */
struct sk_buff *xroce_frame(const struct xroce_tx_desc *descs, u32 count,
			    const struct xroce_flow *flow, struct xroce_tx_pool *pool);

/* Returns the number of segments in a received skb, whose UDP header must be linear. */
u32 xroce_frame_count(const struct sk_buff *skb);
/* Returns the length of a segment, with its ICRC. */
u32 xroce_frame_len(const struct sk_buff *skb, u32 segment);

/*
 * Finds a segment and checks its ICRC. If the segment is not contiguous, it is copied to @buffer.
 * Returns 0, -EBADMSG for an impossible length, or -EILSEQ for a bad ICRC. Even then @bytes->len is
 * its length without the ICRC, which wraps around if it is too short to have one.
 */
int xroce_unframe(const struct sk_buff *skb, u32 segment, struct xroce_bytes *bytes,
		  u8 buffer[XROCE_MAX_FRAMED_LEN]);

/* Fills in all of @flow but the local end, from a packet's IP and UDP headers. */
void xroce_frame_flow(const struct sk_buff *skb, struct xroce_flow *flow);

/* Writes the GRH that precedes a received datagram. @len counts from the BTH to the padding. */
void xroce_frame_grh(union rdma_network_hdr *grh, const struct xroce_flow *flow, u32 len);

#endif
