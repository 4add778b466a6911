/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The receive path: from the UDP socket, or from a sender in the same namespace, to the QP.
 * Everything here runs within the caller's run, to which it adds each QP that gets a packet.
 */
#ifndef XROCE_NET_RX_H
#define XROCE_NET_RX_H

#include "net/group.h"

/* Consumes a UDP packet that has arrived in @net, or a GSO packet with several. */
void xroce_rx_skb(struct xroce_run *run, struct net *net, struct sk_buff *skb);

/* Takes a packet from a sender in the same namespace. That has no ICRC, but may count as bad. */
void xroce_rx_local(struct xroce_run *run, struct xroce_port *port, const struct xroce_flow *flow,
		    const struct xroce_bytes *bytes, bool bad_icrc);

/* What follows is for the hook of net/hook.h. */

/* Where a packet has arrived. */
struct xroce_rx {
	struct xroce_run *run;
	struct xroce_port *port;
	const struct xroce_group *group;	/* NULL unless it is multicast */
	const struct xroce_flow *flow;
};

/* xroce_transport_receive(), or a wrapper around it. It runs under the QP's lock. */
typedef enum xroce_counter (*xroce_receive_fn)(struct xroce_qp *qp, const struct xroce_packet *pkt,
					       u64 now);

/* Returns false, and accounts for the packet, if the port is down or the headers are bad. */
bool xroce_rx_parse(const struct xroce_rx *rx, struct xroce_packet *pkt,
		    const struct xroce_bytes *bytes);
/* Hands the packet to its QP with @receive, or to its multicast group, and accounts for it. */
void xroce_rx_deliver(const struct xroce_rx *rx, const struct xroce_packet *pkt,
		      xroce_receive_fn receive);
/* Counts and traces a packet on its port. @hdr is NULL if the packet was not parsed. */
void xroce_rx_account(const struct xroce_rx *rx, const struct xroce_header *hdr, u32 len,
		      enum xroce_counter verdict);

#endif
