/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Congestion control. The send window is the number of PSNs that a macroflow may leave
 * unacknowledged, so it covers the responses to reads too.
 *
 * The algorithm is CUBIC (RFC 9438), with two ideas from Swift (Kumar et al., SIGCOMM 2020). Unlike
 * TCP, a QP fails if it hears nothing for a fixed time, so a long queueing delay counts as
 * congestion, unless yielding does not shorten it. And a window may be less than one packet, for a
 * bottleneck that has more senders than room for packets. Packets are paced, which is how such a
 * window takes effect.
 *
 * A window that several QPs share grows and shrinks as several windows would, as in MulTCP.
 */
#ifndef XROCE_TRANSPORT_WINDOW_H
#define XROCE_TRANSPORT_WINDOW_H

#include <linux/minmax.h>

#include "transport/rtt.h"

#define XROCE_INITIAL_WINDOW	10U
#define XROCE_MAX_WINDOW	4096U
/* Sizes are fixed-point numbers of packets, with this many bits of fraction. */
#define XROCE_WINDOW_SHIFT	16

struct xroce_cubic {
	u32 size;
	u32 threshold;	/* slow start ends here */
	u32 plateau;	/* W_max: the size at which congestion last set in */
	u32 reno_size;	/* W_est: what TCP Reno would have */
	u32 plateau_ms;	/* K: when the curve reaches @plateau, after @epoch */
	u64 epoch;	/* when growth along the curve began, or 0 */
};

struct xroce_window {
	struct xroce_cubic cubic;
	struct xroce_cubic before;	/* as it was before the last reduction */
	struct xroce_rtt rtt;
	u32 to_grow;	/* so many more acknowledged packets were sent while the window was full */
	u32 to_settle;	/* so many more were sent before the last reduction */
	u32 losses;	/* reductions for those packets */
	u32 ticket;	/* counts reductions */
	u64 paced_until;
	u64 acked_at;

	/* A series of reductions for delay, and the longest delay since it was last judged. */
	u32 yields;
	u32 peak_wait;
	struct xroce_cubic before_yielding;
	u64 competing_until;
};

#define XROCE_WINDOW_INIT {							\
	.cubic.size = XROCE_INITIAL_WINDOW << XROCE_WINDOW_SHIFT,		\
	.cubic.threshold = XROCE_MAX_WINDOW << XROCE_WINDOW_SHIFT,		\
}

/* Returns the size in whole packets, which is at least one. */
static inline u32 xroce_window_packets(const struct xroce_window *window)
{
	return max(window->cubic.size >> XROCE_WINDOW_SHIFT, 1U);
}

/* The window or the pacing holds a packet back. Only a window that does so grows. */
static inline void xroce_window_on_full(struct xroce_window *window, u32 in_flight)
{
	window->to_grow = max(in_flight, 1U);
}

/* Returns when to go on, once @window->paced_until has held a packet back. */
u64 xroce_window_resume_at(const struct xroce_window *window);

/* Comes before a packet that is sent with nothing in flight. */
void xroce_window_on_start(struct xroce_window *window, u64 now);
void xroce_window_on_send(struct xroce_window *window, u32 packets, u64 now);
/* Takes back the last @packets of that, for the pacing. */
void xroce_window_on_unused(struct xroce_window *window, u32 packets);
void xroce_window_on_ack(struct xroce_window *window, u32 packets, u32 qps, u64 now);
/* A packet took @wait to be acknowledged, on a QP that can go unanswered for @patience. */
void xroce_window_on_wait(struct xroce_window *window, u32 wait, u64 patience, u32 in_flight);

/* These two return a ticket if they have reduced the window, and otherwise 0. */
u32 xroce_window_on_congestion(struct xroce_window *window, u32 in_flight, u32 qps);
u32 xroce_window_on_timeout(struct xroce_window *window, u32 in_flight);
/* Takes a reduction back, since the packet was only late, unless another has followed. */
void xroce_window_undo(struct xroce_window *window, u32 ticket);

#endif
