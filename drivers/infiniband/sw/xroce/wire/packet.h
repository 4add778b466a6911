/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A packet, from the BTH to the end of the payload. Padding, ICRC, the outer
 * headers and the socket buffer come and go in frame.h.
 */
#ifndef XROCE_WIRE_PACKET_H
#define XROCE_WIRE_PACKET_H

#include <linux/math.h>

#include "wire/header.h"

#define XROCE_MAX_PACKET_LEN	(XROCE_MAX_HEADER_LEN + XROCE_MAX_PAYLOAD)
/* The headers, and a payload that crosses from one page to another. */
#define XROCE_MAX_FRAGS		3

struct xroce_flow;

/* Where a packet's bytes are. The first part has all of its headers. */
struct xroce_bytes {
	u32 len;
	u32 num_frags;
	struct xroce_frag {
		const u8 *data;
		u32 len;
	} frag[XROCE_MAX_FRAGS];
};

/* A packet to be sent. */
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
	u32 len;		/* from the BTH to the end of the padding */
	u32 payload_offset;
};

static inline void xroce_bytes_init(struct xroce_bytes *bytes, const void *data, u32 len)
{
	bytes->len = len;
	bytes->num_frags = 1;
	bytes->frag[0] = (struct xroce_frag){ data, len };
}

/* A packet that has not left this host has its padding counted, but not present. */
static inline u32 xroce_padded_len(const struct xroce_bytes *bytes)
{
	return round_up(bytes->len, 4);
}

/* The range must lie within @bytes. */
void xroce_bytes_read(const struct xroce_bytes *bytes, u32 offset, void *to, u32 len);
/* The same in order, for a program's memory: programs poll on the last byte of a message. */
void xroce_bytes_place(const struct xroce_bytes *bytes, u32 offset, void *to, u32 len);

/* Returns 0, or an error of xroce_header_parse(). */
int xroce_packet_parse(struct xroce_packet *pkt, const struct xroce_bytes *bytes);

#endif
