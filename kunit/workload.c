// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "workload.h"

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
	u32 place[MAX_REQUESTS + 1];
	int count;
	u64 atomics;

	/* How many requests have got so far. */
	int landed;
	int received;
	int succeeded;
	int completed;
	bool recvs_failed;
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
		} else if (dice & 16 && send->length <= SIM_INLINE) {
			send->flags |= XROCE_SEND_INLINE;
		}
		plan->place[i] = place;
		/* The gap must stay zero. */
		place += send->length + 1;
	}
	plan->place[i] = place;
}

static void post_recvs(const struct plan *plan, int first, int end)
{
	int i;

	for (i = first; i < end; i++)
		if (needs_recv(&plan->send[i]))
			xroce_sim_post_recv(plan->to, i, PUSHED + plan->place[i],
					    plan->send[i].length + 1);
}

/* Bytes are wiped once they have been seen, so a second delivery would leave a trace. */
static void take_bytes(struct kunit *test, u8 *got, const void *want, u32 length, int id)
{
	KUNIT_ASSERT_EQ_MSG(test, memcmp(got, want, length), 0, "the bytes of request %d", id);
	memset(got, 0, length);
}

static void check_landed(struct kunit *test, struct plan *plan, int end)
{
	for (; plan->landed < end; plan->landed++) {
		const struct sim_send *send = &plan->send[plan->landed];

		if (send->opcode < IB_WR_RDMA_READ)
			take_bytes(test, plan->to->memory + send->remote,
				   plan->from->memory + send->offset, send->length, send->id);
	}
}

static void skip_to_next_recv(struct plan *plan)
{
	while (plan->received < plan->count && !needs_recv(&plan->send[plan->received]))
		plan->received++;
}

static void check_recv(struct sim_link *link, struct plan *plan, const struct ib_wc *wc)
{
	struct kunit *test = link->test;
	const struct sim_send *send;

	KUNIT_ASSERT_EQ(test, wc->wr_id, plan->received);
	send = &plan->send[plan->received++];
	skip_to_next_recv(plan);
	plan->recvs_failed |= link->may_fail && wc->status;
	KUNIT_ASSERT_EQ(test, wc->status, plan->recvs_failed ? IB_WC_WR_FLUSH_ERR : IB_WC_SUCCESS);
	if (wc->status)
		return;

	KUNIT_ASSERT_EQ(test, wc->byte_len, send->length);
	KUNIT_ASSERT_EQ(test, !!(wc->wc_flags & IB_WC_WITH_IMM), send->opcode != IB_WR_SEND);
	if (send->opcode != IB_WR_SEND)
		KUNIT_ASSERT_EQ(test, be32_to_cpu(wc->ex.imm_data), send->id);
	check_landed(test, plan, send->id + 1);
}

static void check_success(struct kunit *test, struct plan *plan)
{
	const struct sim_send *send = &plan->send[plan->completed];
	u8 *pulled = plan->from->memory + send->offset;
	u64 original = send->swap - 1;

	KUNIT_ASSERT_EQ(test, plan->succeeded++, plan->completed++);
	KUNIT_ASSERT_GT(test, plan->received, send->id);
	check_landed(test, plan, plan->completed);
	if (is_atomic(send))
		take_bytes(test, pulled, &original, sizeof(original), send->id);
	else if (send->opcode == IB_WR_RDMA_READ)
		take_bytes(test, pulled, plan->to->memory + send->remote, send->length, send->id);
}

static void check_send(struct sim_link *link, struct plan *plan, const struct ib_wc *wc)
{
	struct kunit *test = link->test;

	KUNIT_ASSERT_LT(test, wc->wr_id, plan->count);
	while (plan->completed < wc->wr_id && plan->send[plan->completed].unsignaled)
		check_success(test, plan);
	KUNIT_ASSERT_EQ(test, wc->wr_id, plan->completed);

	if (link->may_fail && wc->status) {
		KUNIT_ASSERT_EQ(test, wc->status, plan->completed++ == plan->succeeded ?
						  IB_WC_RETRY_EXC_ERR : IB_WC_WR_FLUSH_ERR);
		return;
	}
	KUNIT_ASSERT_EQ_MSG(test, wc->status, IB_WC_SUCCESS, "request %llu", wc->wr_id);
	KUNIT_ASSERT_FALSE(test, plan->send[plan->completed].unsignaled);
	check_success(test, plan);
}

static void check_completions(struct sim_link *link)
{
	struct plan *plan;
	struct ib_wc wc;

	for (plan = link->priv; plan->from; plan++) {
		while (!xroce_sim_empty(&plan->to->recv_cq) &&
		       xroce_cq_poll(&plan->to->recv_cq.ibcq, 1, &wc))
			check_recv(link, plan, &wc);
		while (!xroce_sim_empty(&plan->from->send_cq) &&
		       xroce_cq_poll(&plan->from->send_cq.ibcq, 1, &wc))
			check_send(link, plan, &wc);
	}
}

/* A request that has failed may have been carried out, or part of it. */
static void check_end(struct kunit *test, const struct plan *plan)
{
	u32 wiped = plan->succeeded == plan->count ? SIM_MEMORY / 4 : plan->place[plan->succeeded];
	u64 counter = *(u64 *)(plan->to->memory + COUNTER), least = 0;
	int i;

	KUNIT_ASSERT_EQ(test, plan->completed, plan->count);
	KUNIT_ASSERT_EQ(test, plan->from->qp.state,
			plan->succeeded == plan->count ? IB_QPS_RTS : IB_QPS_ERR);
	KUNIT_ASSERT_NULL(test, memchr_inv(plan->to->memory + PUSHED, 0, wiped));
	KUNIT_ASSERT_NULL(test, memchr_inv(plan->from->memory + PULLED, 0, wiped));
	for (i = 0; i < plan->succeeded; i++)
		least += is_atomic(&plan->send[i]);
	KUNIT_ASSERT_GE(test, counter, least);
	KUNIT_ASSERT_LE(test, counter, plan->atomics);
}

void xroce_sim_workload(struct sim_link *link, u64 seed, int count)
{
	int i, j, directions = link->a->qp.type == IB_QPT_RC ? 2 : 1;
	struct kunit *test = link->test;
	struct rnd_state random;
	struct plan *plans;

	plans = kunit_kcalloc(test, directions + 1, sizeof(*plans), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, plans);
	KUNIT_ASSERT_LE(test, count, MAX_REQUESTS);
	prandom_seed_state(&random, seed);
	prandom_seed_state(&link->random, ~seed);

	for (i = 0; i < directions; i++) {
		plans[i].from = i ? link->b : link->a;
		plans[i].to = i ? link->a : link->b;
		plans[i].count = count;
		make_plan(&plans[i], &random);
		skip_to_next_recv(&plans[i]);
		post_recvs(&plans[i], 0, count / 2);
	}
	link->priv = plans;
	link->observe = check_completions;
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

	link->observe = NULL;
	for (i = 0; i < directions; i++)
		check_end(test, &plans[i]);
	kunit_kfree(test, plans);
}
