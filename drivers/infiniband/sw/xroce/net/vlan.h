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

/* @hook must outlive xroce_vlan_unhook() by an RCU grace period. */
int xroce_vlan_hook(struct nf_hook_ops *hook, struct net_device *netdev);
void xroce_vlan_unhook(struct nf_hook_ops *hook);

/* Returns skb->priority for @flow. @from_above: the route is by an interface above the port's. */
u32 xroce_skb_priority(const struct xroce_flow *flow, bool from_above);

#endif
