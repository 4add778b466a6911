// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/net.h>

#include "wire/frame.h"
#include "wire/packet.h"

struct sk_buff *xroce_packet_alloc(const struct xroce_header *hdr)
{
	u32 room = hdr->payload_len <= XROCE_COPY_BREAK ? hdr->payload_len : 0;
	struct sk_buff *skb;

	skb = alloc_skb(XROCE_HEADROOM + XROCE_MAX_HEADER_LEN + room + XROCE_MAX_TRAILER_LEN,
			GFP_ATOMIC | __GFP_NOWARN);
	if (!skb)
		return NULL;
	skb_reserve(skb, XROCE_HEADROOM);
	__skb_put(skb, xroce_header_write(skb->data, hdr));
	*xroce_packet_stamp(skb) = (struct xroce_stamp){ .psn = hdr->psn, .opcode = hdr->opcode };
	return skb;
}

static void add_fragment(struct sk_buff *skb, struct page *page, const void *data, u32 len)
{
	skb_add_rx_frag(skb, skb_shinfo(skb)->nr_frags, page, data - page_address(page), len, len);
}

void *xroce_packet_put(struct sk_buff *skb, u32 len)
{
	void *data;

	if (len <= skb_tailroom(skb))
		return skb_put(skb, len);

	data = netdev_alloc_frag(len);
	if (data)
		add_fragment(skb, virt_to_head_page(data), data, len);
	return data;
}

int xroce_packet_lend(struct sk_buff *skb, const void *data, u32 len)
{
	struct page *page = virt_to_page(data);
	void *copy;

	if (sendpage_ok(page)) {
		get_page(page);
		add_fragment(skb, page, data, len);
		skb_shinfo(skb)->flags |= SKBFL_SHARED_FRAG;
		return 0;
	}

	copy = xroce_packet_put(skb, len);
	if (!copy)
		return -ENOMEM;
	memcpy(copy, data, len);
	return 0;
}

int xroce_packet_parse(struct xroce_packet *pkt, const struct sk_buff *skb, u32 offset, u32 len)
{
	u8 buf[XROCE_MAX_HEADER_LEN];
	const u8 *headers;
	int hlen;

	/* A packet that never left this host has its padding counted, but not present. */
	if (offset > skb->len || len > ALIGN(skb->len - offset, 4))
		return -EBADMSG;
	headers = skb_header_pointer(skb, offset, min_t(u32, skb->len - offset, sizeof(buf)), buf);
	if (!headers)
		return -EBADMSG;

	hlen = xroce_header_parse(&pkt->hdr, headers, len);
	if (hlen < 0)
		return hlen;
	pkt->skb = skb;
	pkt->len = len;
	pkt->payload_offset = offset + hlen;
	return 0;
}
