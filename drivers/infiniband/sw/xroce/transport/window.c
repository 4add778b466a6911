// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/bits.h>
#include <linux/math64.h>
#include <linux/time64.h>

#include "transport/window.h"

#define ONE		((u32)BIT(XROCE_WINDOW_SHIFT))
#define MIN_SIZE	(ONE / 16)
#define INITIAL_SIZE	(XROCE_INITIAL_WINDOW * ONE)
#define MAX_SIZE	(XROCE_MAX_WINDOW * ONE)

/* CUBIC's constants are beta = 0.7, alpha = 0.53, and C = 0.4 packets per second cubed. */
#define BETA_PERCENT	70
#define ALPHA		(53 * ONE / 100)
#define MS3_PER_UNIT	(2500000000U / ONE)
/* This far from its plateau, the curve is beyond MAX_SIZE. */
#define CURVE_MS	32768

/* What was learnt of a path no longer holds after so long without traffic. */
#define IDLE_TIME	(200 * NSEC_PER_MSEC)
/* A shorter delay may be no more than a busy CPU's. */
#define MIN_DELAY_LIMIT	(20ULL * NSEC_PER_MSEC)
/* If so many reductions do not shorten a delay, it is ignored for so long. */
#define YIELDS		6
#define COMPETING_TIME	(30ULL * NSEC_PER_SEC)
/* Pacing lets through at once as many packets as are due in this time. */
#define BURST_TIME	(2ULL * NSEC_PER_MSEC)
#define MAX_PACING_GAP	(500ULL * NSEC_PER_MSEC)

static u32 percent(u32 size, u32 share)
{
	return mult_frac(size, share, 100);
}

static bool in_slow_start(const struct xroce_cubic *cubic)
{
	return cubic->size < cubic->threshold;
}

static bool is_competing(const struct xroce_window *window)
{
	return window->acked_at < window->competing_until;
}

u64 xroce_window_resume_at(const struct xroce_window *window)
{
	/* Waiting a little longer makes a batch, and saves a timer for each packet. */
	return window->paced_until + min_t(u64, window->rtt.smoothed / 8, BURST_TIME / 2);
}

void xroce_window_on_start(struct xroce_window *window, u64 now)
{
	struct xroce_cubic *cubic = &window->cubic;

	if (cubic->size <= INITIAL_SIZE || now < window->acked_at + IDLE_TIME)
		return;
	cubic->threshold = max(cubic->threshold, cubic->size);
	cubic->size = INITIAL_SIZE;
	cubic->epoch = 0;
}

/* Pacing runs ahead of the window's own rate, or the window could never fill and grow. */
static u32 pacing_size(const struct xroce_cubic *cubic)
{
	if (cubic->size < 2 * ONE)
		return cubic->size;
	return in_slow_start(cubic) ? 2 * cubic->size : cubic->size + cubic->size / 4;
}

static u64 pacing_gap(const struct xroce_window *window)
{
	/* One long sample stays in the average for many round trips. */
	u64 rtt = min(window->rtt.smoothed, 2 * window->rtt.latest);

	return min(div_u64(rtt * ONE, pacing_size(&window->cubic)), MAX_PACING_GAP);
}

void xroce_window_on_send(struct xroce_window *window, u32 packets, u64 now)
{
	u64 credit = window->cubic.size < 2 * ONE ? 0 : BURST_TIME;

	window->paced_until = max(window->paced_until, now - min(now, credit)) +
			      packets * pacing_gap(window);
}

void xroce_window_on_unused(struct xroce_window *window, u32 packets)
{
	if (packets)
		window->paced_until -= min(window->paced_until, packets * pacing_gap(window));
}

/*
 * Returns how many windows this one stands for. Smaller ones would need too much loss, and no more
 * than four QPs may have packets in flight to lose.
 */
static u32 weight(const struct xroce_cubic *cubic, u32 qps)
{
	return clamp(min(qps, cubic->size / (8 * ONE)), 1U, 4U);
}

static u32 cube_root(u64 cube)
{
	u64 root = 0, bit;

	for (bit = CURVE_MS / 2; bit; bit /= 2)
		if ((root + bit) * (root + bit) * (root + bit) <= cube)
			root += bit;
	return root;
}

static void begin_epoch(struct xroce_cubic *cubic, u64 now)
{
	cubic->epoch = now;
	cubic->reno_size = cubic->size;
	cubic->plateau = max(cubic->plateau, cubic->size);
	cubic->plateau_ms = cube_root((u64)(cubic->plateau - cubic->size) * MS3_PER_UNIT);
}

static u32 curve_at(const struct xroce_cubic *cubic, u64 time)
{
	s64 ms = div_s64(time - cubic->epoch, NSEC_PER_MSEC) - cubic->plateau_ms;

	ms = min_t(s64, ms, CURVE_MS);
	return clamp_t(s64, cubic->plateau + div_s64(ms * ms * ms, MS3_PER_UNIT), 0, MAX_SIZE);
}

/*
 * Returns Reno's growth for each acknowledged packet. For a window of a few packets, it would take
 * the loss of every other packet to balance that. TCP backs its timer off there, which a QP cannot,
 * so small windows grow more slowly.
 */
static u32 reno_step(u32 size)
{
	return min_t(u64, div_u64((u64)ALPHA * ONE, size), (size + ONE) / 48);
}

static void avoid_congestion(struct xroce_window *window, u32 packets, u32 qps, u64 now)
{
	struct xroce_cubic *cubic = &window->cubic;
	u32 size = cubic->size, target;

	if (!cubic->epoch)
		begin_epoch(cubic, now);
	cubic->reno_size = min(cubic->reno_size +
			       packets * reno_step(size / weight(cubic, qps)), MAX_SIZE);
	target = clamp(curve_at(cubic, now + window->rtt.smoothed), size, size + size / 2);
	size += div_u64((u64)(target - size) * min(packets * ONE, size), size);
	cubic->size = max(size, cubic->reno_size);
}

/* As in HyStart++ (RFC 9406), slow start is four times slower while a queue is building up. */
static u32 slow_start_step(const struct xroce_window *window)
{
	const struct xroce_rtt *rtt = &window->rtt;
	u32 allowed = clamp_t(u32, rtt->least / 8, 4 * NSEC_PER_MSEC, 16 * NSEC_PER_MSEC);
	bool queueing = rtt->latest - rtt->least > allowed && !is_competing(window);

	return min(window->cubic.size, ONE) / (queueing ? 4 : 1);
}

/* A queue this long suspends slow start. It may have been a busy CPU, so slow start can resume. */
static bool path_is_full(const struct xroce_window *window)
{
	const struct xroce_rtt *rtt = &window->rtt;

	return !is_competing(window) && rtt->latest - rtt->least >
	       clamp_t(u32, rtt->least / 2, 8 * NSEC_PER_MSEC, 32 * NSEC_PER_MSEC);
}

void xroce_window_on_ack(struct xroce_window *window, u32 packets, u32 qps, u64 now)
{
	struct xroce_cubic *cubic = &window->cubic;
	u32 earned = min3(packets, window->to_grow, XROCE_MAX_WINDOW);
	u32 stale = min(earned, window->to_settle);

	window->to_grow -= min(packets, window->to_grow);
	window->to_settle -= min(packets, window->to_settle);
	/* The curve stands still while the window is not used. */
	if (!earned && cubic->epoch && now > window->acked_at)
		cubic->epoch += now - window->acked_at;
	window->acked_at = now;

	if (earned && in_slow_start(cubic) && !path_is_full(window)) {
		cubic->size = min(cubic->size + earned * slow_start_step(window), cubic->threshold);
		cubic->epoch = 0;
	} else if (earned > stale && cubic->size < MAX_SIZE) {
		/* What was sent before a reduction says nothing of the smaller window. */
		avoid_congestion(window, earned - stale, qps, now);
	}
}

/*
 * A quarter of the patience may be used up, or a little more than a long path takes anyway. As in
 * Swift, small windows put up with more, so that they are not starved by one that came later and
 * takes their queue for a part of the path.
 */
static u64 longest_rtt(const struct xroce_window *window, u64 patience)
{
	u64 limit = max(patience / 4, MIN_DELAY_LIMIT);

	return max(limit, window->rtt.least / 8 * 9ULL) +
	       div_u64(limit, int_sqrt(4 * xroce_window_packets(window)));
}

void xroce_window_on_wait(struct xroce_window *window, u32 wait, u64 patience, u32 in_flight)
{
	if (!patience || wait <= longest_rtt(window, patience)) {
		window->yields = 0;
		return;
	}
	if (is_competing(window))
		return;
	window->peak_wait = window->yields ? max(window->peak_wait, wait) : wait;
	if (!xroce_window_on_congestion(window, in_flight, 1))
		return;
	if (!window->yields++)
		window->before_yielding = window->before;
	if (window->yields % YIELDS)
		return;

	/*
	 * The queue is that of a sender who heeds only loss, and would take all that is yielded.
	 * Slow start wins back a share of it.
	 */
	if (wait > percent(window->peak_wait, 85)) {
		window->cubic = window->before_yielding;
		window->cubic.threshold = MAX_SIZE;
		window->competing_until = window->acked_at + COMPETING_TIME;
		window->yields = 0;
	}
	window->peak_wait = wait;
}

static u32 next_ticket(struct xroce_window *window)
{
	window->before = window->cubic;
	return ++window->ticket ?: ++window->ticket;
}

u32 xroce_window_on_congestion(struct xroce_window *window, u32 in_flight, u32 qps)
{
	struct xroce_cubic *cubic = &window->cubic;
	u32 windows = in_slow_start(cubic) ? 1 : weight(cubic, qps);
	u32 size = cubic->size, step, ticket;

	/* Each window is reduced only once for the packets that are in flight. */
	if (!window->to_settle) {
		window->to_settle = in_flight;
		window->losses = 0;
	} else if (window->losses >= windows) {
		return 0;
	}
	window->losses += weight(cubic, qps) / windows;
	ticket = next_ticket(window);

	/* Slow start has doubled the window since the lost packet was sent. */
	step = in_slow_start(cubic) ? size / 2 : percent(size, 100 - BETA_PERCENT) / windows;
	/* "Fast convergence": a window that keeps shrinking leaves more room for a newcomer. */
	cubic->plateau = size < cubic->plateau ? size - step / 2 : size;
	cubic->size = max(size - step, MIN_SIZE);
	cubic->threshold = cubic->size;
	cubic->epoch = 0;
	return ticket;
}

u32 xroce_window_on_timeout(struct xroce_window *window, u32 in_flight)
{
	struct xroce_cubic *cubic = &window->cubic;
	u32 ticket = 0;

	/* Before the first answer, the peer may just not be ready, so slow start goes on. */
	if (window->rtt.smoothed)
		ticket = xroce_window_on_congestion(window, in_flight, 1);
	if (cubic->size <= ONE)
		return ticket;
	ticket = ticket ?: next_ticket(window);
	cubic->size = ONE;
	cubic->epoch = 0;
	return ticket;
}

void xroce_window_undo(struct xroce_window *window, u32 ticket)
{
	if (ticket != window->ticket)
		return;
	window->cubic = window->before;
	window->to_settle = 0;
}
