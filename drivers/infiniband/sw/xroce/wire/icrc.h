/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The invariant CRC. Both calls want the network and transport header offsets
 * set, and the IP header, the UDP header and the BTH in the linear part.
 */
#ifndef XROCE_WIRE_ICRC_H
#define XROCE_WIRE_ICRC_H

#include <linux/skbuff.h>

#define XROCE_ICRC_LEN	4

/* The value that the packet's last four bytes should hold, in little-endian order. */
u32 xroce_icrc(struct sk_buff *skb);

bool xroce_icrc_ok(struct sk_buff *skb);

#endif
