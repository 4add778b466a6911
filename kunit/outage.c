// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "outage.h"
#include "workload.h"

#define RETRIES		8
/* Heartbeats run for so long before the first request, and the standby may fail meanwhile. */
#define PRELUDE		(700ULL * NSEC_PER_MSEC)
#define CHANGES		40

enum fault { NO_FAULT, CUT, ONE_WAY, NARROW, PORT_A, PORT_B, NUM_FAULTS };

/*
 * The two runs send at different moments, so the outcome of the plain one must not be down to luck.
 * The home path is either broken for good, or blinks for well under the retries' time, with longer
 * rests between. The standby does as it likes.
 */
struct schedule {
	struct rnd_state random;
	u64 patience;
	u64 next[3];		/* by port: when its fault changes next, or 0 */
	u32 changes[3];
	enum fault fault[3];
};

static u64 below(struct schedule *schedule, u64 limit)
{
	return mul_u64_u32_shr(limit, prandom_u32_state(&schedule->random), 32);
}

static void set_fault(struct sim_link *link, u8 port, enum fault fault)
{
	struct schedule *schedule = link->alarm_priv;
	const enum fault *faults = schedule->fault;

	schedule->fault[port] = fault;
	link->cut[port] = fault == CUT || fault >= PORT_A;
	link->one_way[port] = fault == ONE_WAY;
	link->narrow[port] = fault == NARROW;
	xroce_sim_set_ports(link->a, (faults[1] != PORT_A) << 1 | (faults[2] != PORT_A) << 2);
	xroce_sim_set_ports(link->b, (faults[1] != PORT_B) << 1 | (faults[2] != PORT_B) << 2);
}

static void change(struct sim_link *link)
{
	struct schedule *schedule = link->alarm_priv;
	u8 port = schedule->next[1] == min_not_zero(schedule->next[1], schedule->next[2]) ? 1 : 2;
	enum fault fault = schedule->fault[port] ? NO_FAULT : 1 + below(schedule, NUM_FAULTS - 1);
	u64 lasts;

	set_fault(link, port, fault);
	if (port == 2)
		lasts = below(schedule, schedule->patience << below(schedule, 6));
	else if (fault)
		lasts = below(schedule, schedule->patience / 2);
	else
		lasts = schedule->patience + below(schedule, schedule->patience);
	schedule->next[port] += lasts + 1;
	if (++schedule->changes[port] == CHANGES)
		schedule->next[port] = 0;
	link->alarm_at = min_not_zero(schedule->next[1], schedule->next[2]);
}

static void connect(struct sim_link *link, struct sim_host *host, u8 timeout)
{
	struct ib_qp_attr attr = xroce_sim_attr(host, 0);

	attr.timeout = timeout;
	attr.retry_cnt = RETRIES - 1;
	xroce_sim_raise(host, attr, IB_QPS_RTS);
}

/* Returns whether the connection has survived. */
static bool run(struct kunit *test, u64 seed, bool backup, bool verbose)
{
	enum ib_qp_type type = seed & 256 ? IB_QPT_RC : IB_QPT_XRC_INI;
	struct sim_link *link = xroce_sim_link(test, type, false);
	u64 start = link->now + PRELUDE, longest;
	struct schedule schedule = {};
	bool survived, for_good;
	u8 timeout;

	prandom_seed_state(&schedule.random, seed >> 8);
	timeout = 8 + below(&schedule, 8);
	connect(link, link->a, timeout);
	connect(link, link->b, timeout);
	if (backup) {
		xroce_sim_back_up(link->a);
		xroce_sim_back_up(link->b);
	}
	/* A workload takes some round trips, and so meets several changes. */
	schedule.patience = xroce_retry_patience(&link->a->qp);
	link->latency += below(&schedule, schedule.patience / RETRIES / 4);
	link->verbose = verbose;
	link->may_fail = true;
	link->alarm = change;
	link->alarm_priv = &schedule;

	for_good = !below(&schedule, 3);
	schedule.next[1] = for_good ? 0 : start - schedule.patience / 4 +
					  below(&schedule, schedule.patience / 2);
	schedule.next[2] = below(&schedule, 4) ? start - below(&schedule, PRELUDE) : 0;
	link->alarm_at = min_not_zero(schedule.next[1], schedule.next[2]);
	xroce_sim_run(link, PRELUDE);
	link->now = start;
	if (for_good)
		set_fault(link, 1, 1 + below(&schedule, NUM_FAULTS - 1));
	xroce_sim_workload(link, seed, 1 + (seed >> 16) % 32);

	survived = link->a->qp.state == IB_QPS_RTS && link->b->qp.state == IB_QPS_RTS;
	longest = max(link->a->longest_wait, link->b->longest_wait);
	KUNIT_EXPECT_LE(test, longest, (backup ? 8 : 2) * schedule.patience);
	if (backup && !schedule.changes[2])
		KUNIT_EXPECT_TRUE_MSG(test, survived, "the standby path has worked throughout");
	xroce_sim_link_destroy(link);
	return survived;
}

bool xroce_sim_compare_outages(struct kunit *test, u64 seed, bool verbose)
{
	bool without = run(test, seed, false, verbose), with = run(test, seed, true, verbose);

	KUNIT_EXPECT_TRUE_MSG(test, with || !without, "only the backup has failed");
	return with && !without;
}
