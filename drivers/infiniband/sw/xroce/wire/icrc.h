/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The invariant CRC. */
#ifndef XROCE_WIRE_ICRC_H
#define XROCE_WIRE_ICRC_H

#include <linux/skbuff.h>

#define XROCE_ICRC_LEN	4

/*
 * What should follow @packet, in little-endian order. @len counts from the BTH to
 * the end of the padding. The IP and UDP headers are those in the linear part of
 * @skb, or if that is a train, those that segmentation would give its packet @segment.
 */
u32 xroce_icrc(const struct sk_buff *skb, u32 segment, const u8 *packet, u32 len);

#endif
