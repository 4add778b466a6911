/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* From the UDP socket, or from a sender on this host, to the QP. */
#ifndef XROCE_NET_RX_H
#define XROCE_NET_RX_H

#include "net/runner.h"

/* Consumes a UDP packet that has arrived in @net, or a GSO packet with several. */
void xroce_rx_skb(struct xroce_run *run, struct net *net, struct sk_buff *skb);

/* Takes a packet from a sender in the same namespace. That has no ICRC, but may count as bad. */
void xroce_rx_local(struct xroce_run *run, struct xroce_port *port, const struct xroce_flow *flow,
		    const struct xroce_bytes *bytes, bool bad_icrc);

void xroce_receive_late(struct xroce_run *run, struct xroce_dev *dev,
			struct xroce_late_packet *late);

#endif
