// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/crc32.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/udp.h>

#include "wire/header.h"
#include "wire/icrc.h"

/* The CRC's state after the eight bytes of ones that stand for InfiniBand's LRH. */
#define AFTER_LRH	0xdebb20e3

/* The BTH's byte with the congestion bits. */
#define BTH_VARIANT	4

/* Routers may change some fields, so those count as all ones. */
static u32 crc_ip_header(const struct sk_buff *skb)
{
	u32 crc, fixed;

	if (ip_hdr(skb)->version == 4) {
		struct iphdr ip = *ip_hdr(skb);

		ip.tos = U8_MAX;
		ip.ttl = U8_MAX;
		ip.check = CSUM_MANGLED_0;
		fixed = sizeof(ip);
		crc = crc32_le(AFTER_LRH, (u8 *)&ip, fixed);
	} else {
		struct ipv6hdr ip = *ipv6_hdr(skb);

		ip.priority = 0xf;
		memset(ip.flow_lbl, U8_MAX, sizeof(ip.flow_lbl));
		ip.hop_limit = U8_MAX;
		fixed = sizeof(ip);
		crc = crc32_le(AFTER_LRH, (u8 *)&ip, fixed);
	}
	return crc32_le(crc, skb_network_header(skb) + fixed, skb_network_header_len(skb) - fixed);
}

u32 xroce_icrc(struct sk_buff *skb)
{
	struct {
		struct udphdr udp;
		u8 bth[XROCE_BTH_LEN];
	} masked;
	u32 start = skb_transport_offset(skb) + sizeof(masked);
	u32 len = skb->len - XROCE_ICRC_LEN - start;
	struct skb_seq_state state;
	u32 crc, done, chunk;
	const u8 *data;

	memcpy(&masked, skb_transport_header(skb), sizeof(masked));
	masked.udp.check = CSUM_MANGLED_0;
	masked.bth[BTH_VARIANT] = U8_MAX;
	crc = crc32_le(crc_ip_header(skb), (u8 *)&masked, sizeof(masked));

	/* A chunk may run past the end that was asked for. */
	skb_prepare_seq_read(skb, start, start + len, &state);
	for (done = 0; (chunk = skb_seq_read(done, &data, &state)); done += chunk)
		crc = crc32_le(crc, data, min(chunk, len - done));
	return ~crc;
}

bool xroce_icrc_ok(struct sk_buff *skb)
{
	__le32 icrc;

	return !skb_copy_bits(skb, skb->len - sizeof(icrc), &icrc, sizeof(icrc)) &&
	       le32_to_cpu(icrc) == xroce_icrc(skb);
}
