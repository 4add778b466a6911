/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* When packets travel as trains, which wire/frame.h describes. */
#ifndef XROCE_NET_TRAIN_H
#define XROCE_NET_TRAIN_H

#include <linux/netdevice.h>

/* Whether trains can leave by @netdev without anyone's noticing. With bottom halves off. */
bool xroce_carries_trains(struct net_device *netdev);

#endif
