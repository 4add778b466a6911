// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/minmax.h>

#include "wire/copy.h"
#include "wire/packet.h"

static __always_inline void read_frags(const struct xroce_bytes *bytes, u32 offset, void *to,
				       u32 len, void (*copy)(void *to, const void *from, u32 len))
{
	const struct xroce_frag *frag = bytes->frag, *end = frag + bytes->num_frags;
	u32 chunk;

	for (; len && frag < end; frag++) {
		if (offset >= frag->len) {
			offset -= frag->len;
			continue;
		}
		chunk = min(len, frag->len - offset);
		copy(to, frag->data + offset, chunk);
		offset = 0;
		to += chunk;
		len -= chunk;
	}
}

void xroce_bytes_read(const struct xroce_bytes *bytes, u32 offset, void *to, u32 len)
{
	read_frags(bytes, offset, to, len, xroce_copy);
}

void xroce_bytes_place(const struct xroce_bytes *bytes, u32 offset, void *to, u32 len)
{
	read_frags(bytes, offset, to, len, xroce_copy_in_order);
}

int xroce_packet_parse(struct xroce_packet *pkt, const struct xroce_bytes *bytes)
{
	int hlen;

	pkt->bytes = bytes;
	pkt->len = xroce_padded_len(bytes);
	hlen = xroce_header_parse(&pkt->hdr, bytes->frag[0].data, pkt->len);
	if (hlen < 0)
		return hlen;
	pkt->payload_offset = hlen;
	return 0;
}
