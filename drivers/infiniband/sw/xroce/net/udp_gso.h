/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Decides whether to use UDP GSO. wire/frame.h describes such a packet. */
#ifndef XROCE_NET_UDP_GSO_H
#define XROCE_NET_UDP_GSO_H

#include <linux/netdevice.h>

#include "wire/frame.h"

/*
 * Whether a GSO packet that leaves by @netdev is segmented right, and no capture or shaping qdisc
 * needs to see each packet. Needs bottom halves off.
 */
bool xroce_gso_allowed(struct net_device *netdev, const struct xroce_flow *flow);

#endif
