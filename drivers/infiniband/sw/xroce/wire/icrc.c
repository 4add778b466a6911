// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/crc32.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/udp.h>

#include "wire/crc.h"
#include "wire/header.h"
#include "wire/icrc.h"

/* The CRC's state after the eight bytes of ones that stand for InfiniBand's LRH. */
#define AFTER_LRH	0xdebb20e3

/* The BTH's byte with the congestion bits. */
#define BTH_VARIANT	4

/* Routers may change some fields, so those count as all ones. */
static u32 crc_ip_header(const struct sk_buff *skb, u16 id, u32 udp_len)
{
	u32 crc, fixed, len = skb_network_header_len(skb);

	if (ip_hdr(skb)->version == 4) {
		struct iphdr ip = *ip_hdr(skb);

		ip.tos = U8_MAX;
		ip.ttl = U8_MAX;
		ip.check = CSUM_MANGLED_0;
		ip.id = htons(id);
		if (skb_is_gso(skb))
			ip.tot_len = htons(len + udp_len);
		fixed = sizeof(ip);
		crc = crc32_le(AFTER_LRH, (u8 *)&ip, fixed);
	} else {
		struct ipv6hdr ip = *ipv6_hdr(skb);

		ip.priority = 0xf;
		memset(ip.flow_lbl, U8_MAX, sizeof(ip.flow_lbl));
		ip.hop_limit = U8_MAX;
		fixed = sizeof(ip);
		if (skb_is_gso(skb))
			ip.payload_len = htons(len - fixed + udp_len);
		crc = crc32_le(AFTER_LRH, (u8 *)&ip, fixed);
	}
	return len > fixed ? crc32_le(crc, skb_network_header(skb) + fixed, len - fixed) : crc;
}

u32 xroce_icrc(const struct sk_buff *skb, u16 id, const u8 *packet, u32 len)
{
	u32 crc, udp_len = sizeof(struct udphdr) + len + XROCE_ICRC_LEN;
	struct {
		struct udphdr udp;
		u8 bth[XROCE_BTH_LEN];
	} masked = { *udp_hdr(skb) };

	if (skb_is_gso(skb))
		masked.udp.len = htons(udp_len);
	masked.udp.check = CSUM_MANGLED_0;
	memcpy(masked.bth, packet, XROCE_BTH_LEN);
	masked.bth[BTH_VARIANT] = U8_MAX;

	crc = crc32_le(crc_ip_header(skb, id, udp_len), (u8 *)&masked, sizeof(masked));
	return ~xroce_crc32(crc, packet + XROCE_BTH_LEN, len - XROCE_BTH_LEN);
}
