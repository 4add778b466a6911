/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A QP's rate limit, which paces the packets of its send queue as a token bucket would. */
#ifndef XROCE_TRANSPORT_RATE_H
#define XROCE_TRANSPORT_RATE_H

#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/time64.h>

struct xroce_rate {
	u32 kbps;	/* 0 if there is no limit */
	u32 max_burst;	/* in bytes, or 0 for what the rate gives in a millisecond */
	u64 next_at;	/* no packet leaves earlier */
};

static inline u64 xroce_rate_time(const struct xroce_rate *rate, u32 bytes)
{
	return div_u64((u64)bytes * BITS_PER_BYTE * NSEC_PER_MSEC, rate->kbps);
}

static inline void xroce_rate_charge(struct xroce_rate *rate, u32 bytes, u64 now)
{
	u64 burst = rate->max_burst ? xroce_rate_time(rate, rate->max_burst) : NSEC_PER_MSEC;

	rate->next_at = max(rate->next_at, now - min(now, burst)) + xroce_rate_time(rate, bytes);
}

#endif
