/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* From the UDP socket, or from a sender on this host, to the QP. */
#ifndef XROCE_NET_RX_H
#define XROCE_NET_RX_H

#include "net/runner.h"

int xroce_receive_udp(struct sock *sk, struct sk_buff *skb);

/* Counts the packet and hands it to its QP, which joins @run. */
void xroce_receive(struct xroce_run *run, struct xroce_port *port, const struct xroce_flow *flow,
		   const struct xroce_bytes *bytes);

/* The same for one that a sender on this host has damaged on purpose. */
void xroce_receive_damaged(struct xroce_port *port, const struct xroce_flow *flow, u32 len);
void xroce_receive_late(struct xroce_run *run, struct xroce_dev *dev,
			struct xroce_late_packet *late);

#endif
