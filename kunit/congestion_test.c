// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Busy QPs on links that are slow, long, shared or lossy. None may fail, starve or idle. This takes
 * a million packets, so it is built only for User-Mode Linux.
 */
#include "link.h"

#define MAX_QPS		64
#define MESSAGE		(64 * SIM_MTU)
#define DEPTH		32
/* perftest's and rdma_cm's ACK timeout is about 67 ms. */
#define TIMEOUT		14
#define PUSH		IB_WR_RDMA_WRITE
#define PULL		IB_WR_RDMA_READ
#define MS		NSEC_PER_MSEC

/* Rates are given as if a full packet had the 1,082 bytes that an MTU of 1024 takes on Ethernet. */
#define PACKET_NS(mbit)	(1082 * 8 * 1000 / (mbit))

static const struct network {
	const char *name;
	enum ib_wr_opcode opcode;
	u32 senders;
	u32 qps;		/* of all senders together */
	u32 mbit;
	u32 queue;		/* in packets */
	u32 latency_us;		/* each way */
	u32 warm_up_ms;
	u32 duration_ms;
	u32 goal;		/* in percent of the rate */
	struct sim_impairments impair;
	bool forgetful;		/* the peer keeps no early packets, like rxe */
	u32 threshold;		/* for ECN marks, in packets */
} networks[] = {
	{ "small queue, 1 QP, writes", PUSH, 1, 1, 100, 60, 50, 200, 1000, 90 },
	{ "small queue, 1 QP, reads", PULL, 1, 1, 100, 60, 50, 200, 1000, 90 },
	{ "small queue, 64 QPs, writes", PUSH, 1, 64, 100, 60, 50, 500, 1500, 90 },
	{ "small queue, 64 QPs, reads", PULL, 1, 64, 100, 60, 50, 500, 1500, 90 },
	{ "incast, writes", PUSH, 8, 64, 20, 60, 50, 2000, 10000, 85 },
	{ "incast, reads", PULL, 8, 64, 20, 60, 50, 2000, 10000, 85 },
	{ "incast, tiny queue, writes", PUSH, 8, 64, 20, 16, 50, 2000, 10000, 80 },
	{ "incast, tiny queue, reads", PULL, 8, 64, 20, 16, 50, 2000, 10000, 80 },
	{ "deep queue, 1 QP, writes", PUSH, 1, 1, 2, 1000, 50, 1000, 30000, 90 },
	{ "deep queue, 1 QP, reads", PULL, 1, 1, 2, 1000, 50, 1000, 30000, 90 },
	{ "deep queue, 64 QPs, writes", PUSH, 1, 64, 2, 1000, 50, 1000, 30000, 90 },
	{ "deep queue, 64 QPs, reads", PULL, 1, 64, 2, 1000, 50, 1000, 30000, 90 },
	{ "deep queue, incast, writes", PUSH, 8, 64, 10, 1000, 50, 2000, 20000, 90 },
	{ "deep queue, incast, reads", PULL, 8, 64, 10, 1000, 50, 2000, 20000, 90 },
	{ "long path, writes", PUSH, 1, 1, 300, 700, 10000, 400, 1000, 90 },
	{ "long path, reads", PULL, 1, 1, 300, 700, 10000, 400, 1000, 90 },
	{ "longer than the timeout, writes", PUSH, 1, 1, 20, 200, 50000, 4000, 4000, 80 },
	{ "longer than the timeout, reads", PULL, 1, 1, 20, 200, 50000, 4000, 4000, 80 },
	{ "loss, writes", PUSH, 1, 1, 500, 1000, 50, 50, 500, 70, { .loss = 1 } },
	{ "loss, reads", PULL, 1, 1, 500, 1000, 50, 50, 500, 70, { .loss = 1 } },
	{ "reordering, writes", PUSH, 1, 1, 500, 1000, 50, 50, 500, 90, { .reorder = 1 } },
	{ "reordering, reads", PULL, 1, 1, 500, 1000, 50, 50, 500, 90, { .reorder = 1 } },
	{ "ECN, writes", PUSH, 4, 16, 100, 200, 500, 500, 2000, 90, .threshold = 30 },
	{ "ECN, reads", PULL, 4, 16, 100, 200, 500, 500, 2000, 90, .threshold = 30 },
	{ "go-back-N", PUSH, 1, 16, 100, 60, 50, 500, 2000, 70, .forgetful = true },
};

KUNIT_ARRAY_PARAM_DESC(network, networks, name);

struct rig {
	struct sim_link *links[MAX_QPS];
	u32 began[MAX_QPS];
	struct sim_bottleneck bottleneck;
};

static void post(struct sim_link *link)
{
	const struct network *network = link->test->param_value;

	xroce_sim_post(link, (struct sim_send){
		.opcode = network->opcode, .length = MESSAGE,
		.offset = SIM_MEMORY / 2, .remote = SIM_MEMORY / 2,
	});
}

static void keep_busy(struct sim_link *link)
{
	struct ib_wc wc;

	while (xroce_cq_poll(&link->a->send_cq.ibcq, 1, &wc)) {
		KUNIT_ASSERT_EQ_MSG(link->test, wc.status, IB_WC_SUCCESS, "after %llu ms",
				    div_u64(link->now - NSEC_PER_SEC, MS));
		post(link);
		/* KASAN empties its quarantine only in an allocation that may sleep. */
		kfree(kmalloc(1, GFP_KERNEL));
	}
}

static struct sim_link *start_qp(struct kunit *test, struct rig *rig, u32 number)
{
	struct sim_link *link = xroce_sim_link(test, IB_QPT_RC, false);
	const struct network *network = test->param_value;
	struct sim_host *hosts[] = { link->a, link->b };
	int i;

	for (i = 0; i < ARRAY_SIZE(hosts); i++) {
		struct ib_qp_attr attr = xroce_sim_attr(hosts[i], 0);

		attr.timeout = TIMEOUT;
		attr.max_rd_atomic = 16;
		attr.max_dest_rd_atomic = 16;
		xroce_sim_raise(hosts[i], attr, IB_QPS_RTS);
	}
	if (number >= network->senders)
		xroce_macroflow_join(&link->a->qp, &rig->links[number % network->senders]->a->hca);
	if (network->forgetful)
		atomic_set(&link->b->hca.reorder_bytes, INT_MAX);
	prandom_seed_state(&link->random, number + 1);
	link->latency = network->latency_us * NSEC_PER_USEC;
	link->jitter = 2 * rig->bottleneck.packet_ns;
	link->impair = network->impair;
	link->towards[network->opcode != IB_WR_RDMA_READ] = &rig->bottleneck;
	link->observe = keep_busy;
	for (i = 0; i < DEPTH; i++)
		post(link);
	return link;
}

static void the_qps_fill_the_link_and_share_it(struct kunit *test)
{
	const struct network *network = test->param_value;
	u64 start = NSEC_PER_SEC + (u64)network->warm_up_ms * MS;
	u64 duration = (u64)network->duration_ms * MS;
	u32 i, total = 0, slowest = U32_MAX, timeouts = 0, used;
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, rig);
	rig->bottleneck = (struct sim_bottleneck){
		PACKET_NS(network->mbit), network->queue, network->threshold,
	};
	for (i = 0; i < network->qps; i++)
		rig->links[i] = start_qp(test, rig, i);
	xroce_sim_run_together(rig->links, network->qps, start);
	for (i = 0; i < network->qps; i++)
		rig->began[i] = rig->links[i]->a->qp.req.unacked;
	rig->bottleneck.drops = 0;
	xroce_sim_run_together(rig->links, network->qps, start + duration);

	for (i = 0; i < network->qps; i++) {
		u32 packets = rig->links[i]->a->qp.req.unacked - rig->began[i];

		total += packets;
		slowest = min(slowest, packets);
		timeouts += xroce_counter_read(&rig->links[i]->a->hca, 1, XROCE_ACK_TIMEOUTS);
	}
	used = div64_u64(100ULL * total * rig->bottleneck.packet_ns, duration);
	kunit_info(test,
		   "%s: %u%% of the rate, slowest %u of %u packets, %u drops, %u timeouts\n",
		   network->name, used, slowest, total / network->qps, rig->bottleneck.drops,
		   timeouts);
	if (network->threshold)
		KUNIT_EXPECT_EQ(test, rig->bottleneck.drops, 0);
	KUNIT_EXPECT_GE(test, used, network->goal);
	KUNIT_EXPECT_GE(test, 2 * slowest * network->qps, total);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM_ATTR(the_qps_fill_the_link_and_share_it, network_gen_params,
			      { .speed = KUNIT_SPEED_SLOW }),
	{}
};

static struct kunit_suite congestion_suite = { .name = "xroce_congestion", .test_cases = cases };
kunit_test_suite(congestion_suite);
