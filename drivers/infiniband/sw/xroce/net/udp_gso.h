/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Decides whether to use UDP GSO. wire/frame.h describes such a packet. */
#ifndef XROCE_NET_UDP_GSO_H
#define XROCE_NET_UDP_GSO_H

#include <linux/netdevice.h>

/*
 * Whether @netdev supports UDP GSO, and has no capture or shaping qdisc that needs to see each
 * packet. Needs bottom halves off.
 */
bool xroce_gso_allowed(struct net_device *netdev);

#endif
