// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/math.h>
#include <linux/minmax.h>
#include <linux/time64.h>

#include "transport/rtt.h"

#define MAX_SAMPLE	(2ULL * NSEC_PER_SEC)
/* Software may take this much longer than usual to answer, however steady it has been. */
#define MIN_MARGIN	(1ULL * NSEC_PER_MSEC)

void xroce_rtt_add(struct xroce_rtt *rtt, u32 sample)
{
	s32 error = sample - rtt->smoothed;

	rtt->latest = sample;
	rtt->least = min_not_zero(rtt->least, sample);
	if (!rtt->smoothed) {
		rtt->smoothed = sample;
		rtt->variation = sample / 2;
		return;
	}
	rtt->smoothed += error / 8;
	rtt->variation += (s32)(abs(error) - rtt->variation) / 4;
}

u32 xroce_stopwatch_stop(struct xroce_stopwatch *stopwatch, u32 psn, u64 now)
{
	u32 sample;

	if (!stopwatch->since || (s32)(psn - stopwatch->psn) <= 0)
		return 0;
	/* Two CPUs may hand in their times out of order. */
	sample = clamp_t(s64, now - stopwatch->since, 1, MAX_SAMPLE);
	stopwatch->since = 0;
	stopwatch->doubtful = stopwatch->ambiguous ? sample : 0;
	return sample;
}

u64 xroce_rtt_overdue(const struct xroce_rtt *rtt)
{
	return rtt->smoothed + max3((u64)rtt->smoothed, 4ULL * rtt->variation, MIN_MARGIN);
}
