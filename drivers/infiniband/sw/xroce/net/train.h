/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* When packets travel as trains, which wire/frame.h describes, and how those come in whole. */
#ifndef XROCE_NET_TRAIN_H
#define XROCE_NET_TRAIN_H

#include <linux/netfilter.h>

/* Whether trains can leave by @netdev without anyone's noticing. With bottom halves off. */
bool xroce_carries_trains(struct net_device *netdev);

/* Has xroce_receive_udp() called with the trains for @sk. @hook must last a grace period more. */
int xroce_trains_admit(struct nf_hook_ops *hook, struct sock *sk);
void xroce_trains_refuse(struct nf_hook_ops *hook);

#endif
