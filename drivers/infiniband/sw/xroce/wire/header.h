/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The transport headers, from the BTH to the payload, and their numbers. */
#ifndef XROCE_WIRE_HEADER_H
#define XROCE_WIRE_HEADER_H

#include "wire/opcode.h"

#define XROCE_BTH_LEN		12
#define XROCE_MAX_HEADER_LEN	44	/* the headers of an XRC atomic */
#define XROCE_MAX_PAYLOAD	4096
#define XROCE_24_BITS		GENMASK(23, 0)
#define XROCE_MULTICAST_QPN	XROCE_24_BITS

/* The AETH's syndrome is a kind and a value. */
#define XROCE_SYNDROME_KIND	GENMASK(7, 5)
#define XROCE_SYNDROME_VALUE	GENMASK(4, 0)

enum xroce_syndrome {
	XROCE_KIND_ACK			= 0x00,
	XROCE_KIND_RNR			= 0x20,
	XROCE_KIND_NAK			= 0x60,

	XROCE_ACK_NO_CREDITS		= 0x1f,
	XROCE_NAK_SEQUENCE		= 0x60,
	XROCE_NAK_INVALID_REQUEST	= 0x61,
	XROCE_NAK_ACCESS		= 0x62,
	XROCE_NAK_OPERATIONAL		= 0x63,
	XROCE_NAK_INVALID_RD_REQUEST	= 0x64,
};

/*
 * A probe is a datagram to QP 0. RoCE has no such QP, so every other driver drops it. Its payload
 * begins with two words: the first has this type in its top byte, and the second is the target's
 * QPN. Only the last two types have more, and have no target: see wire/heartbeat.h.
 */
enum xroce_probe_type {
	XROCE_NO_PROBE,
	XROCE_PROBE_QUERY,	/* asks for an answer */
	XROCE_PROBE_ANSWER,
	XROCE_PROBE_HEARTBEAT,
	XROCE_PROBE_ECHO,
};

/* The top bit makes this a Q_Key that no work request can name. */
#define XROCE_PROBE_QKEY	0x80007872

/* A packet's headers, in host byte order. Only the fields that the opcode has are meaningful. */
struct xroce_header {
	u32 traits;		/* set by the parser, ignored by the writer */
	u32 payload_len;	/* without padding */

	u8 opcode;
	bool solicited;
	bool migreq;
	bool ackreq;
	u16 pkey;
	u32 dest_qpn;
	u32 psn;

	u32 qkey;	/* DETH */
	u32 src_qpn;
	u32 srqn;	/* XRCETH */
	u8 flush_type;	/* FETH */
	u8 flush_level;
	u32 rkey;	/* RETH, AtomicETH, IETH */
	u64 va;
	u32 dma_len;
	__be32 imm_data;
	u64 swap_add;	/* AtomicETH */
	u64 compare;
	u8 syndrome;	/* AETH */
	u8 reason;	/* mostly of a NAK; xroce sends it in the reserved bits beside AckReq */
	u32 msn;
	u64 original;	/* AtomicAckETH */
	u8 probe;	/* if set, there are no traits, and @dest_qpn is the target */
};

u32 xroce_header_len(u8 opcode);
/* Returns the number of bytes written, at most XROCE_MAX_HEADER_LEN. */
u32 xroce_header_write(u8 *buf, const struct xroce_header *hdr);

/*
 * @len counts from the BTH to the end of the padding, and @buf holds the first
 * min(@len, XROCE_MAX_HEADER_LEN) of those bytes. Returns the headers' length,
 * -EOPNOTSUPP for an unknown opcode (left in @hdr), or -EBADMSG.
 */
int xroce_header_parse(struct xroce_header *hdr, const u8 *buf, u32 len);

/*
 * A detour is a datagram that a backup has sent by a standby path. It has a mark where a NAK has
 * its reason, and in place of its PSN, the number of the receiver's association.
 */
#define XROCE_DETOUR		0x7f

static inline bool xroce_is_detour(const struct xroce_header *hdr)
{
	return hdr->reason == XROCE_DETOUR && hdr->traits & XROCE_DETH;
}

/* Turns the datagram whose headers are at @buf into a detour. */
void xroce_header_make_detour(u8 *buf, u32 association);

/* Returns how far PSN @a is ahead of @b, in a space that wraps at 24 bits. */
static inline s32 xroce_psn_diff(u32 a, u32 b)
{
	return sign_extend32(a - b, 23);
}

/* Returns the wait, in nanoseconds, that the five-bit timer of an RNR NAK asks for. */
u32 xroce_rnr_delay(u8 timer);

/* Sets AckReq in headers that have been written. */
void xroce_header_set_ackreq(void *buf);

#endif
