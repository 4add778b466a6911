/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The reliable QPs that send from one address to another are one macroflow (RFC 3124), and share
 * its send window. They take turns in it, in the order in which they have asked. So a thousand QPs
 * put no more into a queue than one does, and a QP that waits for its turn has no timer running.
 *
 * A QP may have lost its own peer while the others are well. So only an answer, or the silence of
 * the whole macroflow, reduces the window.
 *
 * All functions need the QP's lock, and take the macroflow's under it.
 */
#ifndef XROCE_TRANSPORT_MACROFLOW_H
#define XROCE_TRANSPORT_MACROFLOW_H

#include "transport/rtt.h"

struct xroce_hca;
struct xroce_qp;

/* A QP's part in its macroflow. It starts zeroed. */
struct xroce_share {
	struct xroce_macroflow *macroflow;	/* NULL until the QP first sends */
	u32 credit;	/* the packets that are left of its turn */
	u32 acked;	/* the packets that the macroflow has yet to hear of */
	u32 sample;	/* likewise a round-trip time, or 0 */
	u32 wait;	/* the same, even if the packet had to be sent again */
	bool asked;	/* this poll has asked for a turn in vain */
	bool changed;	/* this poll may have made room for another QP */
	u64 asking_since;
	u64 silent_for;	/* how long the macroflow had been silent when the last turn came */
	u64 retry_at;	/* when to ask again, or 0 */

	/* Copies of the macroflow's values, from the last turn or ACK. */
	struct xroce_rtt rtt;
	u32 window;
	u64 lossy_until;

	/* The macroflow's lock guards the rest. Only the QP's own calls change @queued. */
	struct list_head link;
	bool queued;
	bool woken;
	bool active;	/* it is queued or has @packets */
	u32 packets;	/* its part of the macroflow's packets in flight, with @credit */
	u32 era;	/* @packets counts only in this era of the macroflow */
};

/* Joins a macroflow of @hca. The first turn does this, with the QP's own. */
void xroce_macroflow_join(struct xroce_qp *qp, struct xroce_hca *hca);
void xroce_macroflow_leave(struct xroce_qp *qp);

/* A poll begins by handing in what has been acknowledged. */
void xroce_macroflow_begin_poll(struct xroce_qp *qp, u64 now);
/* Returns true if the QP has got some credit, of at most @most packets. Otherwise it is queued. */
bool xroce_macroflow_ask(struct xroce_qp *qp, u32 most, u64 now);
/*
 * Gives back the QP's credit and its place in the queue, unless it has @more to do or has asked.
 * Returns another QP that needs a poll now, or NULL. RCU keeps that alive.
 */
struct xroce_qp *xroce_macroflow_end_poll(struct xroce_qp *qp, bool more);

/* The QP's packets have left the network, one way or another. */
void xroce_macroflow_release(struct xroce_qp *qp);
/* A switch has marked one of the packets in flight. */
void xroce_macroflow_marked(struct xroce_qp *qp);
/* These two are for a loss. They return a ticket for xroce_macroflow_undo(), or 0. */
u32 xroce_macroflow_congested(struct xroce_qp *qp);
u32 xroce_macroflow_timed_out(struct xroce_qp *qp);
void xroce_macroflow_undo(struct xroce_qp *qp, u32 ticket);

#endif
