// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a send queue holds while it is busy, and while it is idle. */
#include "link.h"

static void post_writes(struct sim_link *link, int count)
{
	int i;

	for (i = 0; i < count; i++)
		xroce_sim_post(link, (struct sim_send){
			i, IB_WR_RDMA_WRITE, .offset = 8 * i, .length = 8, .remote = 8 * i,
		});
}

static void expect_writes(struct sim_link *link, int count)
{
	int i;

	xroce_sim_settle(link);
	for (i = 0; i < count; i++)
		xroce_sim_expect(link->a, &link->a->send_cq, i, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(link->test, memcmp(link->a->memory, link->b->memory, 8 * count), 0);
}

static void requests_are_repeated_from_copies_that_have_moved(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);

	xroce_sim_warm_up(link);
	/* This keeps the cached WQEs from beginning at the start of the cache. */
	post_writes(link, 3);
	expect_writes(link, 3);
	link->drop_at = link->sent + 1;
	post_writes(link, SIM_DEPTH);
	xroce_sim_run(link, SIM_LATENCY / 2);
	KUNIT_EXPECT_EQ(test, link->a->qp.req.sent - link->a->qp.req.unacked, SIM_DEPTH);
	expect_writes(link, SIM_DEPTH);
}

static void only_a_queue_that_stays_empty_is_trimmed(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
	struct xroce_sq *sq = &link->a->qp.sq;
	u64 due;

	KUNIT_EXPECT_EQ(test, sq->cache_size, 1);
	post_writes(link, 10);
	expect_writes(link, 10);
	xroce_sq_trim(sq, link->now);
	due = sq->trim_at;
	KUNIT_ASSERT_GT(test, due, link->now);

	post_writes(link, 2);
	xroce_sim_run(link, SIM_LATENCY / 2);
	xroce_sq_trim(sq, due);
	KUNIT_EXPECT_GE(test, sq->cache_size, 10);
	expect_writes(link, 2);

	xroce_sq_trim(sq, due);
	xroce_sq_trim(sq, sq->trim_at - 1);
	KUNIT_EXPECT_GE(test, sq->cache_size, 10);
	xroce_sq_trim(sq, sq->trim_at);
	KUNIT_EXPECT_EQ(test, sq->cache_size, 1);
	KUNIT_EXPECT_EQ(test, sq->trim_at, 0);
	post_writes(link, 10);
	expect_writes(link, 10);
}

static u32 free_places(struct xroce_ring *ring)
{
	return ring->entries - (ring->header->producer - atomic_read(&ring->retired));
}

static void a_kernel_users_request_keeps_its_place_until_it_is_polled(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
	struct ib_rdma_wr write = { .wr.opcode = IB_WR_RDMA_WRITE };
	struct sim_host *a = link->a;
	const struct ib_send_wr *bad;

	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_RDMA_WRITE, .unsignaled = true });
	post_writes(link, SIM_DEPTH - 1);
	xroce_sim_settle(link);
	KUNIT_EXPECT_EQ(test, xroce_sq_post(&a->qp.sq, &write.wr, &bad, 0, NULL), -ENOMEM);
	xroce_sim_expect(a, &a->send_cq, 0, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, free_places(&a->qp.sq.ring), 2);
	KUNIT_EXPECT_EQ(test, xroce_sq_post(&a->qp.sq, &write.wr, &bad, 0, NULL), 0);

	xroce_sim_set_state(a, IB_QPS_RESET);
	xroce_sim_expect(a, &a->send_cq, 1, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, free_places(&a->qp.sq.ring), SIM_DEPTH);
}

static void a_destroyed_qp_leaves_no_completion_and_frees_its_srqs_places(struct kunit *test)
{
	struct sim_link *link = xroce_sim_link(test, IB_QPT_RC, true);
	struct sim_host *a = link->a, *b = link->b;
	struct xroce_ring *srq = &b->srq->srq->rq.ring;

	xroce_sim_connect(link, 0);
	xroce_sim_post_recv(b, 0, 0, 8);
	xroce_sim_post_recv(b, 1, 0, 2 * SIM_MTU);
	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_SEND });
	xroce_sim_settle(link);
	/* The second receive is in use, since only the first packet of its message arrives. */
	link->cut_at = link->sent + 2;
	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_SEND, .length = 2 * SIM_MTU });
	xroce_sim_settle(link);
	KUNIT_EXPECT_EQ(test, free_places(srq), SIM_DEPTH - 2);

	xroce_sim_destroy_qp(a);
	xroce_sim_destroy_qp(b);
	KUNIT_EXPECT_TRUE(test, xroce_sim_empty(&a->send_cq) && xroce_sim_empty(&b->recv_cq));
	KUNIT_EXPECT_EQ(test, free_places(srq), SIM_DEPTH);
}

/* An inline write, an atomic on what that wrote, and a write with too much inline data. */
static void a_kernel_users_list_is_posted_up_to_its_bad_request(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
	struct sim_host *a = link->a, *b = link->b;
	u64 words[] = { 7, 40 }, *remote = (u64 *)b->memory;
	struct ib_sge pieces[] = {
		{ (uintptr_t)&words[1], 8 }, { (uintptr_t)&words[0], 8 },
		{ (uintptr_t)a->memory, SIM_INLINE },
	}, result = { SIM_IOVA, 8, a->key };
	struct ib_rdma_wr write = {
		.wr = { .sg_list = pieces, .num_sge = 2, .opcode = IB_WR_RDMA_WRITE,
			.send_flags = IB_SEND_INLINE },
		.remote_addr = SIM_IOVA, .rkey = b->key,
	}, large = write;
	struct ib_atomic_wr swap = {
		.wr = { .next = &large.wr, .wr_id = 1, .sg_list = &result, .num_sge = 1,
			.opcode = IB_WR_ATOMIC_CMP_AND_SWP, .send_flags = IB_SEND_SIGNALED },
		.remote_addr = SIM_IOVA, .rkey = b->key, .compare_add = 40, .swap = 42,
	};
	const struct ib_send_wr *bad = NULL;

	write.wr.next = &swap.wr;
	large.wr.sg_list++;
	xroce_sq_allow_kernel_requests(&a->qp.sq);
	KUNIT_EXPECT_EQ(test, xroce_sq_post(&a->qp.sq, &write.wr, &bad, 0, NULL), -EINVAL);
	KUNIT_EXPECT_TRUE(test, bad == &large.wr);
	memset(words, 0, sizeof(words));
	a->needs_poll = true;
	xroce_sim_settle(link);

	xroce_sim_expect(a, &a->send_cq, 1, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, *(u64 *)a->memory, 40);
	KUNIT_EXPECT_EQ(test, remote[0], 42);
	KUNIT_EXPECT_EQ(test, remote[1], 7);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(requests_are_repeated_from_copies_that_have_moved),
	KUNIT_CASE(only_a_queue_that_stays_empty_is_trimmed),
	KUNIT_CASE(a_kernel_users_request_keeps_its_place_until_it_is_polled),
	KUNIT_CASE(a_destroyed_qp_leaves_no_completion_and_frees_its_srqs_places),
	KUNIT_CASE(a_kernel_users_list_is_posted_up_to_its_bad_request),
	{}
};

static struct kunit_suite sq_suite = { .name = "xroce_sq", .test_cases = cases };

kunit_test_suite(sq_suite);
