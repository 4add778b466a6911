/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The invariant CRC (ICRC), which ends each RoCE packet. */
#ifndef XROCE_WIRE_ICRC_H
#define XROCE_WIRE_ICRC_H

#include <linux/skbuff.h>

#define XROCE_ICRC_LEN	4

/*
 * Returns the ICRC of @packet, to be stored in little-endian order. @len counts from the BTH to the
 * end of the padding. The IP and UDP headers are those in the linear part of @skb, with @id as the
 * IPv4 ID. For a GSO skb, their lengths are the ones that segmentation will give them.
 */
u32 xroce_icrc(const struct sk_buff *skb, u16 id, const u8 *packet, u32 len);

#endif
