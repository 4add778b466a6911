// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/moduleparam.h>

#include "workload.h"

unsigned int xroce_sim_stride = 1;

static int set_stride(const char *value, const struct kernel_param *param)
{
	return param_set_uint_minmax(value, param, 1, 100);
}

module_param_call(test_stride, set_stride, param_get_uint, &xroce_sim_stride, 0444);
MODULE_PARM_DESC(test_stride, "The step through the KUnit suites' long series of runs (default 1)");

/* Every request has bytes of its own, at the same offset in each of these quarters. */
#define SOURCE		0
#define PUSHED		(SIM_MEMORY / 4)	/* by the peer's sends and writes */
#define PULLED		(SIM_MEMORY / 2)	/* by the host's own reads and atomics */
#define COUNTER		(SIM_MEMORY / 4 * 3)

#define MAX_REQUESTS	32
/* More packets than one read request asks for. */
#define LONG_MESSAGE	(70 * SIM_MTU + 1)

struct plan {
	struct sim_host *from, *to;
	struct sim_send send[MAX_REQUESTS];
	u32 place[MAX_REQUESTS];
	int count;
	u64 atomics;
};

static bool is_atomic(const struct sim_send *send)
{
	return send->opcode >= IB_WR_ATOMIC_CMP_AND_SWP;
}

static bool needs_recv(const struct sim_send *send)
{
	return send->opcode >= IB_WR_RDMA_WRITE_WITH_IMM && send->opcode <= IB_WR_SEND_WITH_IMM;
}

static u32 pick_length(struct rnd_state *random, bool may_be_long)
{
	static const u32 edges[] = { 0, 1, SIM_MTU - 1, SIM_MTU, SIM_MTU + 1, 2 * SIM_MTU };
	u32 dice = prandom_u32_state(random);

	if (may_be_long)
		return LONG_MESSAGE;
	return dice & 1 ? edges[(dice >> 1) % ARRAY_SIZE(edges)] : (dice >> 1) % (5 * SIM_MTU);
}

static void make_plan(struct plan *plan, struct rnd_state *random)
{
	int i, long_one = prandom_u32_state(random) % MAX_REQUESTS;
	u32 place = 0;

	for (i = 0; i < plan->count; i++) {
		u32 dice = prandom_u32_state(random);
		struct sim_send *send = &plan->send[i];

		*send = (struct sim_send){
			.id = i,
			.opcode = (dice >> 16) % (IB_WR_ATOMIC_FETCH_AND_ADD + 1),
			.flags = dice % 8 ? 0 : XROCE_SEND_FENCE,
			.offset = SOURCE + place,
			.length = pick_length(random, i == long_one),
			.pieces = (dice >> 8) % 10,
			.remote = PUSHED + place,
			.rkey = plan->to->key,
			.srqn = plan->to->srq ? plan->to->srq->srq->number : 0,
			.unsignaled = dice & 8 && i < plan->count - 1,
		};
		if (is_atomic(send)) {
			send->length = sizeof(u64);
			send->offset = PULLED + place;
			send->remote = COUNTER;
			send->compare_add = send->opcode == IB_WR_ATOMIC_CMP_AND_SWP ?
					    plan->atomics : 1;
			send->swap = ++plan->atomics;
		} else if (send->opcode == IB_WR_RDMA_READ) {
			send->offset = PULLED + place;
			send->remote = SOURCE + place;
		} else if (dice & 16 && send->length <= XROCE_MAX_INLINE) {
			send->flags |= XROCE_SEND_INLINE;
		}
		plan->place[i] = place;
		/* The gap must stay zero. */
		place += send->length + 1;
	}
}

static void post_recvs(const struct plan *plan, int first, int end)
{
	int i;

	for (i = first; i < end; i++)
		if (needs_recv(&plan->send[i]))
			xroce_sim_post_recv(plan->to, i, PUSHED + plan->place[i],
					    plan->send[i].length + 1);
}

static void check_request(struct kunit *test, const struct plan *plan, int i)
{
	const struct sim_send *send = &plan->send[i];
	struct sim_host *from = plan->from, *to = plan->to;
	const u8 *pushed = to->memory + PUSHED + plan->place[i];
	const u8 *pulled = from->memory + PULLED + plan->place[i];
	u64 original = send->swap - 1;
	struct ib_wc wc;

	if (!send->unsignaled)
		xroce_sim_expect(from, &from->send_cq, i, IB_WC_SUCCESS);
	if (needs_recv(send)) {
		wc = xroce_sim_expect(to, &to->recv_cq, i, IB_WC_SUCCESS);
		KUNIT_ASSERT_EQ(test, wc.byte_len, send->length);
		KUNIT_ASSERT_EQ(test, !!(wc.wc_flags & IB_WC_WITH_IMM), send->opcode != IB_WR_SEND);
		if (send->opcode != IB_WR_SEND)
			KUNIT_ASSERT_EQ(test, be32_to_cpu(wc.ex.imm_data), i);
	}

	if (is_atomic(send))
		KUNIT_ASSERT_MEMEQ(test, pulled, &original, sizeof(original));
	else if (send->opcode == IB_WR_RDMA_READ)
		KUNIT_ASSERT_EQ(test, memcmp(pulled, to->memory + send->remote, send->length), 0);
	else
		KUNIT_ASSERT_EQ(test, memcmp(pushed, from->memory + send->offset, send->length), 0);
	KUNIT_ASSERT_EQ(test, pushed[send->length] | pulled[send->length], 0);
}

static void check_plan(struct kunit *test, const struct plan *plan)
{
	int i;

	for (i = 0; i < plan->count; i++)
		check_request(test, plan, i);
	KUNIT_ASSERT_EQ(test, *(u64 *)(plan->to->memory + COUNTER), plan->atomics);
	KUNIT_ASSERT_TRUE(test, xroce_sim_empty(&plan->from->send_cq));
	KUNIT_ASSERT_TRUE(test, xroce_sim_empty(&plan->to->recv_cq));
	KUNIT_ASSERT_EQ(test, plan->from->qp.state, IB_QPS_RTS);
}

void xroce_sim_workload(struct sim_link *link, u64 seed, int count)
{
	int i, j, directions = link->a->qp.type == IB_QPT_RC ? 2 : 1;
	struct kunit *test = link->test;
	struct rnd_state random;
	struct plan *plans;

	plans = kunit_kcalloc(test, directions, sizeof(*plans), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, plans);
	KUNIT_ASSERT_LE(test, count, MAX_REQUESTS);
	prandom_seed_state(&random, seed);
	prandom_seed_state(&link->random, ~seed);

	for (i = 0; i < directions; i++) {
		plans[i].from = i ? link->b : link->a;
		plans[i].to = i ? link->a : link->b;
		plans[i].count = count;
		make_plan(&plans[i], &random);
		post_recvs(&plans[i], 0, count / 2);
	}
	for (j = 0; j < count; j++) {
		for (i = 0; i < directions; i++)
			xroce_sim_post_send(plans[i].from, &plans[i].send[j]);
		xroce_sim_run(link, prandom_u32_state(&random) % (2 * SIM_LATENCY));
	}
	/* The other half of the receives comes late, so that there are RNR NAKs. */
	xroce_sim_run(link, NSEC_PER_MSEC);
	for (i = 0; i < directions; i++)
		post_recvs(&plans[i], count / 2, count);
	xroce_sim_settle(link);

	for (i = 0; i < directions; i++)
		check_plan(test, &plans[i]);
	kunit_kfree(test, plans);
}
