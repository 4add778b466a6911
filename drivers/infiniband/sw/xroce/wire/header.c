// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/bitfield.h>
#include <linux/errno.h>
#include <linux/time64.h>

#include "compat.h"
#include "wire/header.h"

#define BTH0_OPCODE	GENMASK(31, 24)
#define BTH0_SOLICITED	BIT(23)
#define BTH0_MIGREQ	BIT(22)
#define BTH0_PAD	GENMASK(21, 20)
#define BTH0_VERSION	GENMASK(19, 16)
#define BTH0_PKEY	GENMASK(15, 0)
#define BTH1_BECN	BIT(30)
#define BTH2_ACKREQ	BIT(31)
#define BTH2_REASON	GENMASK(30, 24)
#define AETH_SYNDROME	GENMASK(31, 24)
#define FETH_LEVEL	GENMASK(5, 4)
#define FETH_TYPE	GENMASK(3, 0)
#define PROBE_TYPE	GENMASK(31, 24)
#define PROBE_LEN	8
#define CNP_RESERVED	16

static void put32(u8 **pos, u32 value)
{
	put_unaligned_be32(value, *pos);
	*pos += sizeof(value);
}

static void put64(u8 **pos, u64 value)
{
	put_unaligned_be64(value, *pos);
	*pos += sizeof(value);
}

static u32 get32(const u8 **pos)
{
	*pos += sizeof(u32);
	return get_unaligned_be32(*pos - sizeof(u32));
}

static u64 get64(const u8 **pos)
{
	*pos += sizeof(u64);
	return get_unaligned_be64(*pos - sizeof(u64));
}

static u32 header_len(u32 traits)
{
	return XROCE_BTH_LEN +
	       (traits & XROCE_CNP ? CNP_RESERVED : 0) +
	       (traits & XROCE_DETH ? 8 : 0) +
	       (traits & XROCE_XRCETH ? 4 : 0) +
	       (traits & XROCE_FLUSH ? 4 : 0) +
	       (traits & XROCE_RETH ? 16 : 0) +
	       (traits & XROCE_ATOMIC ? 28 : 0) +
	       (traits & XROCE_AETH ? 4 : 0) +
	       (traits & XROCE_ATOMIC_ACK ? 8 : 0) +
	       (traits & (XROCE_IMMDT | XROCE_IETH) ? 4 : 0);
}

u32 xroce_header_len(u8 opcode)
{
	return header_len(xroce_opcode_traits(opcode));
}

u32 xroce_header_write(u8 *buf, const struct xroce_header *hdr)
{
	u32 traits = xroce_opcode_traits(hdr->opcode);
	u8 *pos = buf;

	put32(&pos, FIELD_PREP(BTH0_OPCODE, hdr->opcode) |
		    FIELD_PREP(BTH0_SOLICITED, hdr->solicited) |
		    FIELD_PREP(BTH0_MIGREQ, hdr->migreq) |
		    FIELD_PREP(BTH0_PAD, -hdr->payload_len & 3) |
		    FIELD_PREP(BTH0_PKEY, hdr->pkey));
	put32(&pos, (traits & XROCE_CNP ? BTH1_BECN : 0) |
		    (hdr->probe ? 0 : hdr->dest_qpn & XROCE_24_BITS));
	put32(&pos, FIELD_PREP(BTH2_ACKREQ, hdr->ackreq) | FIELD_PREP(BTH2_REASON, hdr->reason) |
		    (hdr->psn & XROCE_24_BITS));

	if (traits & XROCE_CNP) {
		memset(pos, 0, CNP_RESERVED);
		pos += CNP_RESERVED;
	}
	if (traits & XROCE_DETH) {
		put32(&pos, hdr->qkey);
		put32(&pos, hdr->src_qpn & XROCE_24_BITS);
	}
	if (traits & XROCE_XRCETH)
		put32(&pos, hdr->srqn & XROCE_24_BITS);
	if (traits & XROCE_FLUSH)
		put32(&pos, FIELD_PREP(FETH_LEVEL, hdr->flush_level) |
			    FIELD_PREP(FETH_TYPE, hdr->flush_type));
	if (traits & (XROCE_RETH | XROCE_ATOMIC)) {
		put64(&pos, hdr->va);
		put32(&pos, hdr->rkey);
	}
	if (traits & XROCE_RETH)
		put32(&pos, hdr->dma_len);
	if (traits & XROCE_ATOMIC) {
		put64(&pos, hdr->swap_add);
		put64(&pos, hdr->compare);
	}
	if (traits & XROCE_AETH)
		put32(&pos, FIELD_PREP(AETH_SYNDROME, hdr->syndrome) | (hdr->msn & XROCE_24_BITS));
	if (traits & XROCE_ATOMIC_ACK)
		put64(&pos, hdr->original);
	if (traits & XROCE_IMMDT)
		put32(&pos, be32_to_cpu(hdr->imm_data));
	if (traits & XROCE_IETH)
		put32(&pos, hdr->rkey);
	if (hdr->probe) {
		put32(&pos, FIELD_PREP(PROBE_TYPE, hdr->probe));
		put32(&pos, hdr->dest_qpn & XROCE_24_BITS);
	}
	return pos - buf;
}

static void parse_extensions(struct xroce_header *hdr, const u8 *pos)
{
	u32 traits = hdr->traits;

	if (traits & XROCE_DETH) {
		hdr->qkey = get32(&pos);
		hdr->src_qpn = get32(&pos) & XROCE_24_BITS;
	}
	if (traits & XROCE_XRCETH)
		hdr->srqn = get32(&pos) & XROCE_24_BITS;
	if (traits & XROCE_FLUSH) {
		u32 feth = get32(&pos);

		hdr->flush_level = FIELD_GET(FETH_LEVEL, feth);
		hdr->flush_type = FIELD_GET(FETH_TYPE, feth);
	}
	if (traits & (XROCE_RETH | XROCE_ATOMIC)) {
		hdr->va = get64(&pos);
		hdr->rkey = get32(&pos);
	}
	if (traits & XROCE_RETH)
		hdr->dma_len = get32(&pos);
	if (traits & XROCE_ATOMIC) {
		hdr->swap_add = get64(&pos);
		hdr->compare = get64(&pos);
	}
	if (traits & XROCE_AETH) {
		u32 aeth = get32(&pos);

		hdr->syndrome = FIELD_GET(AETH_SYNDROME, aeth);
		hdr->msn = aeth & XROCE_24_BITS;
	}
	if (traits & XROCE_ATOMIC_ACK)
		hdr->original = get64(&pos);
	if (traits & XROCE_IMMDT)
		hdr->imm_data = cpu_to_be32(get32(&pos));
	if (traits & XROCE_IETH)
		hdr->rkey = get32(&pos);
}

static bool is_probe(const struct xroce_header *hdr)
{
	return !hdr->dest_qpn && hdr->opcode == IB_OPCODE_UD_SEND_ONLY &&
	       hdr->qkey == XROCE_PROBE_QKEY && hdr->payload_len >= PROBE_LEN;
}

static bool parse_probe(struct xroce_header *hdr, const u8 *pos)
{
	u32 word = get32(&pos);

	hdr->probe = FIELD_GET(PROBE_TYPE, word);
	hdr->dest_qpn = get32(&pos) & XROCE_24_BITS;
	hdr->traits = 0;
	hdr->payload_len -= PROBE_LEN;
	if (hdr->probe == XROCE_PROBE_HEARTBEAT || hdr->probe == XROCE_PROBE_ECHO)
		return !hdr->dest_qpn;
	return (hdr->probe == XROCE_PROBE_QUERY || hdr->probe == XROCE_PROBE_ANSWER) &&
	       !hdr->payload_len;
}

int xroce_header_parse(struct xroce_header *hdr, const u8 *buf, u32 len)
{
	u32 word, pad, hlen;

	*hdr = (struct xroce_header){};
	if (len < XROCE_BTH_LEN || len % 4)
		return -EBADMSG;

	word = get32(&buf);
	if (word & BTH0_VERSION)
		return -EBADMSG;
	hdr->opcode = FIELD_GET(BTH0_OPCODE, word);
	hdr->solicited = word & BTH0_SOLICITED;
	hdr->migreq = word & BTH0_MIGREQ;
	hdr->pkey = FIELD_GET(BTH0_PKEY, word);
	pad = FIELD_GET(BTH0_PAD, word);
	hdr->dest_qpn = get32(&buf) & XROCE_24_BITS;
	word = get32(&buf);
	hdr->ackreq = word & BTH2_ACKREQ;
	hdr->reason = FIELD_GET(BTH2_REASON, word);
	hdr->psn = word & XROCE_24_BITS;

	hdr->traits = xroce_opcode_traits(hdr->opcode);
	if (!hdr->traits)
		return -EOPNOTSUPP;

	hlen = header_len(hdr->traits);
	if (len < hlen + pad)
		return -EBADMSG;
	hdr->payload_len = len - hlen - pad;
	parse_extensions(hdr, buf);
	if (unlikely(is_probe(hdr)))
		return parse_probe(hdr, buf + hlen - XROCE_BTH_LEN) ? hlen + PROBE_LEN : -EBADMSG;
	if (len - hlen > (hdr->traits & XROCE_WITH_DATA ? XROCE_MAX_PAYLOAD : 0))
		return -EBADMSG;
	return hlen;
}

void xroce_header_make_detour(u8 *buf, u32 association)
{
	put_unaligned_be32(FIELD_PREP(BTH2_REASON, XROCE_DETOUR) | association, buf + 8);
}

void xroce_header_set_ackreq(void *buf)
{
	put_unaligned_be32(get_unaligned_be32(buf + 8) | BTH2_ACKREQ, buf + 8);
}

u32 xroce_rnr_delay(u8 timer)
{
	u32 step = timer ?: 32;

	/* 10 us, then 20, 30, 40, 60, 80, 120 and so on; 0 stands for the longest. */
	if (step == 1)
		return 10 * NSEC_PER_USEC;
	return ((step & 1 ? 15 : 10) * NSEC_PER_USEC) << (step / 2);
}
