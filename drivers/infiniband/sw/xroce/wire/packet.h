/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A packet, from the BTH to the end of the payload. wire/frame.h adds and removes the padding, the
 * ICRC, the outer headers and the skb.
 */
#ifndef XROCE_WIRE_PACKET_H
#define XROCE_WIRE_PACKET_H

#include <linux/math.h>

#include "wire/header.h"

#define XROCE_MAX_PACKET_LEN	(XROCE_MAX_HEADER_LEN + XROCE_MAX_PAYLOAD)
/* One fragment for the headers, and two for a payload that crosses a page boundary. */
#define XROCE_MAX_FRAGS		3

struct xroce_flow;

/* Where a packet's bytes are. The first fragment has all of its headers. */
struct xroce_bytes {
	u32 len;
	u32 num_frags;
	struct xroce_frag {
		const u8 *data;
		u32 len;
	} frag[XROCE_MAX_FRAGS];
};

/* A transmit descriptor. Its PSN and opcode tell the transport which packet was refused. */
struct xroce_tx_desc {
	struct xroce_bytes bytes;
	u32 psn;
	u8 opcode;
};

/* A received packet. */
struct xroce_packet {
	struct xroce_header hdr;
	const struct xroce_flow *flow;
	const struct xroce_bytes *bytes;
	u32 len;	/* from the BTH to the end of the padding */
	u32 payload_offset;
};

static inline void xroce_bytes_init(struct xroce_bytes *bytes, const void *data, u32 len)
{
	bytes->len = len;
	bytes->num_frags = 1;
	bytes->frag[0] = (struct xroce_frag){ data, len };
}

/* A packet within this host has no padding bytes, but counts as if it had. */
static inline u32 xroce_padded_len(const struct xroce_bytes *bytes)
{
	return round_up(bytes->len, 4);
}

/* Copies out a range, which must lie within @bytes. */
void xroce_bytes_read(const struct xroce_bytes *bytes, u32 offset, void *to, u32 len);
/* Copies a range into a program's memory in order, since programs poll on a message's last byte. */
void xroce_bytes_place(const struct xroce_bytes *bytes, u32 offset, void *to, u32 len);

/* Returns 0, or an error of xroce_header_parse(). */
int xroce_packet_parse(struct xroce_packet *pkt, const struct xroce_bytes *bytes);

#endif
