/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Makes a path's service level the priority in its packets' VLAN tag, as adapters do.
 *
 * A VLAN interface takes that priority from its egress map, which is empty by default. So the
 * level travels in the socket buffer's priority, to a hook on the port's interface, which sets it.
 */
#ifndef XROCE_NET_VLAN_H
#define XROCE_NET_VLAN_H

#include <linux/netfilter.h>

#include "wire/frame.h"

/* @hook must last a grace period longer than it is in use. */
int xroce_vlan_hook(struct nf_hook_ops *hook, struct net_device *netdev);
void xroce_vlan_unhook(struct nf_hook_ops *hook);

/* The priority for a socket buffer of @flow. @from_above: its route is by an upper interface. */
u32 xroce_skb_priority(const struct xroce_flow *flow, bool from_above);

#endif
