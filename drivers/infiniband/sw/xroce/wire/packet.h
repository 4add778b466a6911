/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A packet in a socket buffer, from the BTH to the end of the payload. Padding,
 * ICRC and the outer headers come and go in frame.h.
 */
#ifndef XROCE_WIRE_PACKET_H
#define XROCE_WIRE_PACKET_H

#include <linux/skbuff.h>

#include "wire/header.h"

struct xroce_flow;

/* A received packet. */
struct xroce_packet {
	struct xroce_header hdr;
	const struct xroce_flow *flow;
	const struct sk_buff *skb;
	u32 len;		/* from the BTH to the end of the padding */
	u32 payload_offset;
};

/* What tells a QP's outgoing packets apart. It lasts until the packet is framed. */
struct xroce_stamp {
	u32 psn;
	u8 opcode;
};

static inline struct xroce_stamp *xroce_packet_stamp(struct sk_buff *skb)
{
	return (struct xroce_stamp *)skb->cb;
}

/* Writes the headers. The caller adds hdr->payload_len bytes with the calls below. */
struct sk_buff *xroce_packet_alloc(const struct xroce_header *hdr);

/* Makes room for @len more bytes, at most a page. Returns NULL without memory. */
void *xroce_packet_put(struct sk_buff *skb, u32 len);

/* Adds bytes within one page, by reference if the page allows it. */
int xroce_packet_lend(struct sk_buff *skb, const void *data, u32 len);

/* A payload up to this length is cheaper to copy than to lend. */
#define XROCE_COPY_BREAK	256

/* Parses the packet at @offset. @len and the errors are those of xroce_header_parse(). */
int xroce_packet_parse(struct xroce_packet *pkt, const struct sk_buff *skb, u32 offset, u32 len);

#endif
