// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/monitor.h"

#define ROUND_TIME	(500ULL * NSEC_PER_MSEC)
/* A size counts as too long after so many rounds, which follow each other this quickly. */
#define MAX_MISSES	8
#define RETRY_TIME	(50ULL * NSEC_PER_MSEC)

/* The least silence that counts as a cut, and what is added if no other path answers either. */
#define MIN_PATIENCE	(20ULL * NSEC_PER_MSEC)
#define LONE_TIME	(500ULL * NSEC_PER_MSEC)
#define MIN_UNANSWERED	3
/* A longer silence was a cut, and says nothing of the path's queues. */
#define MAX_LAG		(100ULL * NSEC_PER_MSEC)
#define MAX_SAMPLE	(2ULL * NSEC_PER_SEC)

#define MIN_INTERVAL	(5ULL * NSEC_PER_MSEC)
/* A path is watched closely for so long after its last use, and that is renewed so often. */
#define BUSY_TIME	(30ULL * NSEC_PER_MSEC)
#define RENEWAL_TIME	(10ULL * NSEC_PER_MSEC)

enum xroce_path_state xroce_monitor_state(const struct xroce_monitor *monitor, enum ib_mtu mtu)
{
	if (monitor->state != XROCE_PATH_WORKING)
		return monitor->state;
	if (monitor->misses[mtu] >= MAX_MISSES)
		return XROCE_PATH_NARROW;
	return mtu <= monitor->passed ? XROCE_PATH_WORKING : XROCE_PATH_CHECKING;
}

static u64 patience(const struct xroce_monitor *monitor)
{
	return max3(MIN_PATIENCE, 2ULL * monitor->rtt, min(3ULL * monitor->lag, MAX_LAG * 3 / 2));
}

bool xroce_monitor_in_doubt(const struct xroce_monitor *monitor, u64 now)
{
	return monitor->state == XROCE_PATH_WORKING && monitor->waiting_since &&
	       READ_ONCE(monitor->heard_at) < monitor->waiting_since &&
	       now >= monitor->waiting_since + patience(monitor) / 2;
}

static void end_wait(struct xroce_monitor *monitor, const struct xroce_witness *witness, u64 now)
{
	/* While no other path has answered, it may have been the peer's CPU that was late. */
	u64 end = monitor->state == XROCE_PATH_WORKING ? witness->echoed : now;

	if (end > monitor->waiting_since && end - monitor->waiting_since < MAX_LAG &&
	    (monitor->state == XROCE_PATH_WORKING || monitor->state == XROCE_PATH_SILENT))
		monitor->lag = max_t(u32, monitor->lag, end - monitor->waiting_since);
	monitor->waiting_since = 0;
	if (monitor->state == XROCE_PATH_WORKING)
		monitor->unanswered = 0;
}

static void judge(struct xroce_monitor *monitor, const struct xroce_witness *witness, u64 now)
{
	u64 overdue = monitor->waiting_since + patience(monitor);

	if (!monitor->waiting_since)
		return;
	if (READ_ONCE(monitor->heard_at) >= monitor->waiting_since)
		end_wait(monitor, witness, now);
	else if (monitor->state < XROCE_PATH_SILENT && monitor->unanswered >= MIN_UNANSWERED &&
		 ((monitor->rtt && witness->echoed >= overdue) || now >= overdue + LONE_TIME))
		monitor->state = XROCE_PATH_SILENT;
}

static u64 next_round(const struct xroce_monitor *monitor, enum ib_mtu mtu)
{
	bool settled = !monitor->misses[mtu] || monitor->misses[mtu] >= MAX_MISSES;

	if (monitor->state != XROCE_PATH_WORKING || monitor->waiting_since)
		return U64_MAX;
	if (!monitor->misses[mtu] && monitor->passed < mtu)
		return 0;
	if (monitor->hurried)
		return monitor->round_at + patience(monitor);
	return monitor->round_at + max(settled ? ROUND_TIME : RETRY_TIME, patience(monitor));
}

static u64 next_short(const struct xroce_monitor *monitor, bool doubt)
{
	u64 backoff = MIN_INTERVAL / 2 << min_t(u8, monitor->unanswered, 8);
	u64 interval = patience(monitor) / 4, due;

	if (monitor->state == XROCE_PATH_PORT_DOWN)
		return U64_MAX;
	if (monitor->state != XROCE_PATH_WORKING)
		return monitor->sent_at + min(backoff, doubt ? interval : ROUND_TIME);
	if (monitor->waiting_since || doubt)
		return monitor->sent_at + interval;
	due = max(READ_ONCE(monitor->heard_at), monitor->busy_since) + 2 * MIN_INTERVAL;
	return due < monitor->busy_until ? max(due, monitor->sent_at + interval) : U64_MAX;
}

/* Once the largest size goes missing, the others show which QPs the path is still good for. */
static void begin_round(struct xroce_monitor *monitor, enum ib_mtu mtu, enum ib_mtu port_mtu,
			u64 now)
{
	u8 size;

	for (size = monitor->misses[mtu] > 1 || mtu > port_mtu ? IB_MTU_256 : mtu; size <= mtu;
	     size++) {
		monitor->misses[size] = size > port_mtu ? MAX_MISSES :
					min(monitor->misses[size] + 1, MAX_MISSES);
		monitor->due |= BIT(size > port_mtu ? 0 : size);
	}
	monitor->round_at = now;
	monitor->hurried = false;
	monitor->lag -= monitor->lag / 8;
}

void xroce_monitor_tick(struct xroce_monitor *monitor, const struct xroce_witness *witness,
			enum ib_mtu port_mtu, u64 now)
{
	judge(monitor, witness, now);
	if (now >= next_round(monitor, witness->mtu))
		begin_round(monitor, witness->mtu, port_mtu, now);
	else if (now >= next_short(monitor, witness->doubt))
		monitor->due |= BIT(0);
	else
		return;
	monitor->sent_at = now;
	monitor->waiting_since = monitor->waiting_since ?: now;
	monitor->unanswered += monitor->unanswered < U8_MAX;
}

u64 xroce_monitor_deadline(const struct xroce_monitor *monitor, const struct xroce_witness *witness)
{
	return min(next_round(monitor, witness->mtu), next_short(monitor, witness->doubt));
}

void xroce_monitor_echo(struct xroce_monitor *monitor, const struct xroce_witness *witness, u8 size,
			u64 sent_at, bool accepted, u64 now)
{
	/* Two CPUs may hand in their times out of order. */
	u32 sample = clamp_t(s64, now - sent_at, 1, MAX_SAMPLE);

	if (monitor->state == XROCE_PATH_PORT_DOWN)
		return;
	monitor->rtt = min_not_zero(sample, monitor->last_sample);
	monitor->last_sample = sample;
	if (monitor->waiting_since)
		end_wait(monitor, witness, now);
	monitor->echoed = max(monitor->echoed, min(sent_at, now));
	WRITE_ONCE(monitor->heard_at, now);

	if (!accepted) {
		/* The peer needs a few round trips to check the path for itself. */
		if (monitor->state != XROCE_PATH_CHECKING || monitor->unanswered > MIN_UNANSWERED)
			monitor->state = XROCE_PATH_REFUSED;
		return;
	}
	if (monitor->state != XROCE_PATH_WORKING) {
		monitor->state = XROCE_PATH_WORKING;
		monitor->unanswered = 0;
		monitor->passed = 0;
		monitor->round_at = 0;
	}
	monitor->passed = max(monitor->passed, size);
	memset(monitor->misses, 0, size + 1);
}

void xroce_monitor_restart(struct xroce_monitor *monitor)
{
	monitor->state = XROCE_PATH_CHECKING;
	monitor->unanswered = 0;
	monitor->waiting_since = 0;
	memset(monitor->misses, 0, sizeof(monitor->misses));
}

void xroce_monitor_block(struct xroce_monitor *monitor, enum xroce_path_state state)
{
	if (monitor->state == XROCE_PATH_PORT_DOWN)
		return;
	monitor->state = state;
	monitor->waiting_since = 0;
	monitor->due = 0;
}

void xroce_monitor_unblock(struct xroce_monitor *monitor, enum xroce_path_state state)
{
	if (monitor->state != state)
		return;
	monitor->state = XROCE_PATH_SILENT;
	monitor->unanswered = 0;
}

bool xroce_monitor_is_resting(const struct xroce_monitor *monitor, u64 now)
{
	return now + BUSY_TIME - RENEWAL_TIME >= READ_ONCE(monitor->busy_until);
}

void xroce_monitor_use(struct xroce_monitor *monitor, u64 now)
{
	if (now >= monitor->busy_until)
		monitor->busy_since = now;
	WRITE_ONCE(monitor->busy_until, now + BUSY_TIME);
}

void xroce_monitor_heard(struct xroce_monitor *monitor, u64 now)
{
	/* QPs on several CPUs should not all write to one cache line for every ACK. */
	if (now > READ_ONCE(monitor->heard_at) + NSEC_PER_MSEC / 2)
		WRITE_ONCE(monitor->heard_at, now);
}
