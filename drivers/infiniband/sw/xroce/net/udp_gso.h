/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* When packets travel as trains, which wire/frame.h describes. */
#ifndef XROCE_NET_UDP_GSO_H
#define XROCE_NET_UDP_GSO_H

#include <linux/netdevice.h>

/* Whether trains can leave by @netdev without anyone's noticing. With bottom halves off. */
bool xroce_gso_allowed(struct net_device *netdev);

#endif
