/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The transmit path: from a QP's batch to the IP stack, or straight to the receive path if the
 * peer is in the same namespace. Everything here runs within a run, with no QP's lock held.
 */
#ifndef XROCE_NET_TX_H
#define XROCE_NET_TX_H

#include "net/runner.h"

/*
 * Sends a batch. A packet without a route or a carrier counts as lost on the wire. But a packet
 * that meets a full queue is refused, and so is the rest. Returns the number before that packet.
 */
u32 xroce_tx_batch(struct xroce_run *run, struct xroce_runner *runner, struct xroce_batch *batch);
/* Sends a packet that belongs to no QP, and returns the counter that it ended in. */
enum xroce_counter xroce_tx_alone(struct xroce_run *run, struct xroce_dev *dev,
				  const struct xroce_flow *flow, const struct xroce_tx_desc *desc);

/* What follows is for the hook of net/hook.h. */

/* The sender and the destination of one flow's packets. */
struct xroce_tx {
	struct xroce_run *run;
	struct xroce_dev *dev;
	struct xroce_runner *sender;	/* NULL for a heartbeat, or if the QP has gone */
	u32 qpn;
	const struct xroce_flow *flow;
	struct sock *owner;		/* counts the packets into a backlog, or is NULL */

	/* xroce_tx_route() sets these. Packets go to @peer, or by @dst, or else nowhere. */
	struct net_device *netdev;	/* the sending port's interface */
	struct net *net;		/* that of the source address */
	struct xroce_port *peer;	/* the destination, if it is in @net */
	struct xroce_flow peer_flow;	/* the flow as @peer sees it */
	struct dst_entry *dst;
};

void xroce_tx_route(struct xroce_tx *tx);
/* Sends one packet, accounts for it, and returns the counter that it ended in. */
enum xroce_counter xroce_tx_packet(const struct xroce_tx *tx, const struct xroce_tx_desc *desc,
				   bool bad_icrc);
/* Counts and traces @n packets that have ended in the counter @fate. */
void xroce_tx_account(const struct xroce_tx *tx, const struct xroce_tx_desc *descs, u32 n,
		      enum xroce_counter fate);
/* Adds one to a counter of the sending port and QP. */
void xroce_tx_count(const struct xroce_tx *tx, enum xroce_counter counter);

#endif
