/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Estimates a path's round-trip time (RTT) as RFC 6298 does. Each QP times one packet at a time. */
#ifndef XROCE_TRANSPORT_RTT_H
#define XROCE_TRANSPORT_RTT_H

#include <linux/types.h>

/* Times are in nanoseconds. All are zero until the first sample. */
struct xroce_rtt {
	u32 smoothed;
	u32 variation;
	u32 least;
	u32 latest;
};

struct xroce_stopwatch {
	u64 since;	/* 0 unless a packet is being timed */
	u32 psn;
	bool ambiguous;	/* something has been sent again since then */
	u32 doubtful;	/* the last sample, if that was ambiguous */
};

/* @psn is sent for the first time, and will be answered. */
static inline void xroce_stopwatch_start(struct xroce_stopwatch *stopwatch, u32 psn, u64 now)
{
	if (stopwatch->since)
		return;
	stopwatch->since = now;
	stopwatch->psn = psn;
	stopwatch->ambiguous = false;
}

/* Everything before @psn has been acknowledged. Returns the time that was taken, or 0. */
u32 xroce_stopwatch_stop(struct xroce_stopwatch *stopwatch, u32 psn, u64 now);

void xroce_rtt_add(struct xroce_rtt *rtt, u32 sample);
/* Returns the time after which an answer is overdue. */
u64 xroce_rtt_overdue(const struct xroce_rtt *rtt);

#endif
