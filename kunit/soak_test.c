// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Schedules in which a seed chooses everything: transport, requests, impairments, cuts and
 * restarts.
 */
#include <linux/hash.h>
#include <linux/moduleparam.h>

#include "outage.h"
#include "workload.h"

#define DEFAULT_COUNT	140
/* The paths are left alone after so many packets, so that a schedule ends. */
#define RESTLESS_SPAN	1500

static unsigned int soak_seed = 1;
module_param(soak_seed, uint, 0444);
MODULE_PARM_DESC(soak_seed, "The first seed of the KUnit suite xroce_soak (default 1)");

static unsigned int soak_count;
module_param(soak_count, uint, 0444);
MODULE_PARM_DESC(soak_count, "How many schedules it runs (default 140 / test_stride)");

static struct progress {
	u32 seed;
	u32 schedules;
	u64 packets;
	u32 moves;
	u32 losses;
	u32 restarts;
	u32 rescues;
	bool failed;
} progress;

static struct sim_host *any_host(struct sim_link *link)
{
	return xroce_sim_chance(link, 50) ? link->a : link->b;
}

static void rearm(struct sim_host *host)
{
	xroce_failover_request(&host->qp, IB_MIG_REARM, false);
	host->needs_poll = true;
}

/* A cable may be cut at either end's port, which then knows, or anywhere between. */
static void set_cable(struct sim_link *link, u8 port, bool cut)
{
	struct sim_host *host = any_host(link);

	link->cut[port] = cut;
	if (xroce_sim_chance(link, 50))
		xroce_sim_set_ports(host, !link->cut[1] << 1 | !link->cut[2] << 2);
	if (!cut) {
		xroce_sim_set_ports(link->a, ~link->a->dead_ports | BIT(port));
		xroce_sim_set_ports(link->b, ~link->b->dead_ports | BIT(port));
	}
}

/* A backup that has not heard from its peer since its last move has used up some of its chances. */
static bool is_ready(const struct sim_host *host)
{
	return xroce_apm_ready(&host->qp) && !host->qp.backup.moves;
}

/* Does nothing that an armed connection may not survive. */
static void disturb(struct sim_link *link)
{
	u8 port = link->a->qp.primary.flow.port, spare = 3 - port;
	bool together = link->b->qp.primary.flow.port == port;
	struct sim_host *host = any_host(link);

	if (xroce_sim_chance(link, 10))
		rearm(host);
	if (together && link->cut[spare] && xroce_sim_chance(link, 20))
		set_cable(link, spare, false);
	if (link->cut[1] || link->cut[2] || link->sent > RESTLESS_SPAN)
		return;

	if (host->qp.apm.state == IB_MIG_ARMED && xroce_sim_chance(link, 2)) {
		xroce_failover_migrate(&host->qp, XROCE_CAUSE_MODIFY);
		host->needs_poll = true;
	} else if (together && is_ready(link->a) && is_ready(link->b) &&
		   xroce_sim_chance(link, 4)) {
		set_cable(link, port, true);
	}
}

static void devastate(struct sim_link *link)
{
	if (xroce_sim_chance(link, 10))
		rearm(any_host(link));
	if (link->sent < RESTLESS_SPAN && xroce_sim_chance(link, 3))
		set_cable(link, 1 + xroce_sim_below(link, 2), xroce_sim_chance(link, 70));
}

static u8 sometimes(struct sim_link *link, u8 most)
{
	return xroce_sim_chance(link, 60) ? xroce_sim_below(link, most + 1) : 0;
}

static void connect(struct sim_link *link, u32 psn)
{
	u8 depth = 1 << xroce_sim_below(link, 5);
	struct sim_host *hosts[] = { link->a, link->b };
	int i;

	for (i = 0; i < ARRAY_SIZE(hosts); i++) {
		struct ib_qp_attr attr = xroce_sim_attr(hosts[i], psn & XROCE_24_BITS);

		attr.max_rd_atomic = depth;
		attr.max_dest_rd_atomic = depth;
		attr.timeout = 8 + xroce_sim_below(link, 5);
		attr.min_rnr_timer = 1 + xroce_sim_below(link, 14);
		xroce_sim_raise(hosts[i], attr, IB_QPS_RTS);
	}
	if (xroce_sim_chance(link, 70)) {
		xroce_sim_arm(link);
	} else {
		xroce_sim_back_up(link->a);
		xroce_sim_back_up(link->b);
		xroce_sim_run(link, 20 * NSEC_PER_MSEC);
	}
}

/*
 * An orphan probes a few times a second, and a whole schedule takes milliseconds. So this
 * has it probe at any packet, as if the new connection were that slow.
 */
static void hurry_orphan(struct sim_link *link)
{
	struct xroce_qp *qp = &link->orphan->qp;

	if (link->sent > RESTLESS_SPAN || !xroce_sim_chance(link, 20))
		return;
	if (qp->apm.state == IB_MIG_ARMED && xroce_sim_chance(link, 10))
		xroce_failover_migrate(qp, XROCE_CAUSE_MODIFY);
	else if (xroce_sim_chance(link, 10))
		rearm(link->orphan);
	qp->apm.probe.at = 0;
	link->orphan->needs_poll = true;
}

static void meddle(struct sim_link *link)
{
	if (link->orphan)
		hurry_orphan(link);
	if (link->may_fail)
		devastate(link);
	else
		disturb(link);
}

/* An earlier connection, of which one end lives on. It has used the PSNs that come next. */
static void leave_orphan(struct sim_link *link, u32 psn, u64 seed)
{
	connect(link, psn);
	xroce_sim_workload(link, seed, 1 + xroce_sim_below(link, 8));
	xroce_sim_restart_peer(link, any_host(link));
	progress.restarts++;
}

/*
 * A path that keeps delivering must not fail, however deep its queue is. At the slowest rate, a few
 * packets take as long as the shortest ACK timeout.
 */
static void slow_down(struct sim_link *link, struct sim_bottleneck *bottlenecks)
{
	int i;

	/* APM takes a packet to be stale after half an ACK timeout, which such a queue outlasts. */
	if (!link->may_fail && !link->a->qp.backup.on)
		link->meddle = NULL;
	for (i = 0; i < ARRAY_SIZE(link->towards); i++) {
		bottlenecks[i] = (struct sim_bottleneck){
			.packet_ns = xroce_sim_below(link, 200 * NSEC_PER_USEC),
			.limit = 4 << xroce_sim_below(link, 9),
		};
		link->towards[i] = &bottlenecks[i];
	}
}

static void run_schedule(struct kunit *test, u32 seed)
{
	struct sim_link *link = xroce_sim_link(test, seed % 3 ? IB_QPT_RC : IB_QPT_XRC_INI,
					       seed % 3 == 1);
	/* The generator's first numbers are small if its seed is. */
	u64 spread = seed * GOLDEN_RATIO_64;
	struct sim_bottleneck bottlenecks[ARRAY_SIZE(link->towards)];
	u32 psn;

	progress.seed = seed;
	if (seed % 4 == 0)
		progress.rescues += xroce_sim_compare_outages(test, spread, soak_count == 1);
	prandom_seed_state(&link->random, spread >> 8);
	link->verbose = soak_count == 1;
	psn = xroce_sim_chance(link, 50) ? -xroce_sim_below(link, 200) :
					   xroce_sim_below(link, SZ_16M);
	if (xroce_sim_chance(link, 25))
		leave_orphan(link, psn, ~spread);
	connect(link, psn);
	link->may_fail = xroce_sim_chance(link, 20);
	link->meddle = meddle;
	link->impair.loss = sometimes(link, link->may_fail ? 40 : 5);
	link->impair.duplicate = sometimes(link, 20);
	link->impair.reorder = sometimes(link, 20);
	link->impair.corrupt = sometimes(link, 2);
	link->impair.refuse = sometimes(link, 5);
	link->impair.mark = sometimes(link, 20);
	if (xroce_sim_chance(link, 30))
		slow_down(link, bottlenecks);
	xroce_sim_workload(link, spread, 1 + xroce_sim_below(link, 32));

	progress.schedules++;
	progress.packets += link->sent;
	progress.moves += link->a->qp.apm.count;
	progress.losses += link->a->qp.state == IB_QPS_ERR;
	xroce_sim_link_destroy(link);
}

static u32 schedules(void)
{
	return soak_count ?: DEFAULT_COUNT / xroce_sim_stride;
}

static const void *next_series(const void *previous, char *name)
{
	return xroce_sim_next_series(previous, name, progress.failed ? 0 : schedules());
}

static void every_schedule_meets_the_model(struct kunit *test)
{
	struct sim_series series = xroce_sim_series(test, schedules());

	for (; series.done < series.end && test->status != KUNIT_FAILURE; series.done++)
		run_schedule(test, soak_seed + series.done);
}

static void report_seed(struct kunit *test)
{
	progress.failed = test->status == KUNIT_FAILURE;
	if (progress.failed)
		kunit_info(test, "the seed was %u: make soak SEED=%u COUNT=1\n", progress.seed,
			   progress.seed);
}

static void report_totals(struct kunit_suite *suite)
{
	kunit_info(suite,
		   "%u schedules, %llu packets, %u migrations, %u restarts, %u connections lost, %u saved by a backup\n",
		   progress.schedules, progress.packets, progress.moves, progress.restarts,
		   progress.losses, progress.rescues);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM_ATTR(every_schedule_meets_the_model, next_series,
			      { .speed = KUNIT_SPEED_SLOW }),
	{}
};

static struct kunit_suite soak_suite = {
	.name = "xroce_soak",
	.exit = report_seed,
	.suite_exit = report_totals,
	.test_cases = cases,
};

kunit_test_suite(soak_suite);
