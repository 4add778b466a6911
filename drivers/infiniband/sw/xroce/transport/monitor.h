/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A monitor finds out with heartbeats whether one path works both ways, and up to which MTU.
 *
 * Twice a second, it sends a round of heartbeats at the size that its QPs need. While QPs use the
 * path, their ACKs stand in for echoes, and any pause in those brings short heartbeats.
 *
 * A silence may be a queue's or a busy CPU's. So it counts as a cut only when it has lasted for
 * several times as long as the path's recent ones, and while another path to the peer has gone on
 * answering. Without such a witness, the verdict takes half a second more.
 *
 * The association's lock guards a monitor, except where a field says otherwise.
 */
#ifndef XROCE_TRANSPORT_MONITOR_H
#define XROCE_TRANSPORT_MONITOR_H

#include <rdma/ib_verbs.h>

#include "object/cause.h"

/* It starts zeroed. Sizes are values of enum ib_mtu, or 0 for a short heartbeat. */
struct xroce_monitor {
	enum xroce_path_state state;	/* never XROCE_PATH_NARROW */
	u8 passed;			/* the largest size echoed since the path began to work */
	u8 misses[IB_MTU_4096 + 1];	/* rounds without an echo, for each size */
	u8 due;				/* a bit for each size that has yet to be sent */
	u8 unanswered;			/* heartbeats since the path was last seen to work */
	bool hurried;			/* the next round is not to wait for its time */
	u32 rtt;			/* the lesser of the last two samples, or 0 */
	u32 last_sample;
	u32 lag;			/* the longest recent silence that has come to an end */
	u64 round_at;
	u64 sent_at;
	u64 waiting_since;		/* when the first unanswered heartbeat left, or 0 */
	u64 echoed;			/* when the newest answered heartbeat left */
	u64 heard_at;			/* the last echo or ACK; lockless, READ_ONCE() */
	u64 busy_since;
	u64 busy_until;			/* read without the lock too, READ_ONCE() */
};

/* What a monitor needs to know of the other paths to its peer, and of its QPs. */
struct xroce_witness {
	u64 echoed;		/* the newest of any path */
	bool doubt;		/* some path that was working is late */
	enum ib_mtu mtu;	/* the largest that a QP needs */
};

/* Returns the path's state for a QP with @mtu. */
enum xroce_path_state xroce_monitor_state(const struct xroce_monitor *monitor, enum ib_mtu mtu);
bool xroce_monitor_in_doubt(const struct xroce_monitor *monitor, u64 now);

/* Ends a wait that has been answered or has lasted too long, and sets the heartbeats now due. */
void xroce_monitor_tick(struct xroce_monitor *monitor, const struct xroce_witness *witness,
			enum ib_mtu port_mtu, u64 now);
u64 xroce_monitor_deadline(const struct xroce_monitor *monitor,
			   const struct xroce_witness *witness);

/* A heartbeat of @size that left at @sent_at has come back. @accepted: the peer takes packets. */
void xroce_monitor_echo(struct xroce_monitor *monitor, const struct xroce_witness *witness, u8 size,
			u64 sent_at, bool accepted, u64 now);
/* The path has had no heartbeats for a while, and is to be checked anew. */
void xroce_monitor_restart(struct xroce_monitor *monitor);
/* This host cannot send on the path, for the reason that @state gives. */
void xroce_monitor_block(struct xroce_monitor *monitor, enum xroce_path_state state);
/* That reason, if it was @state, no longer holds. */
void xroce_monitor_unblock(struct xroce_monitor *monitor, enum xroce_path_state state);

/* A QP is using the path. The first function needs no lock, and says whether to call the second. */
bool xroce_monitor_is_resting(const struct xroce_monitor *monitor, u64 now);
void xroce_monitor_use(struct xroce_monitor *monitor, u64 now);
/* A QP has had an answer by the path. Needs no lock. */
void xroce_monitor_heard(struct xroce_monitor *monitor, u64 now);

#endif
