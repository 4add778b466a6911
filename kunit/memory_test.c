// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The check behind every access to memory, and the rings that a process can scribble on. */
#include "host.h"
#include "object/sgl.h"

#define START	(PAGE_SIZE - 100)
#define LENGTH	(PAGE_SIZE + 200)
#define FIRST	(SIM_IOVA + START)

static const struct access {
	const char *name;
	u64 iova;
	u32 length;
	int rights;
	u32 key_flip;
	bool other_pd;
	int err;
} accesses[] = {
	{ "the whole region", FIRST, LENGTH },
	{ "its last byte", FIRST + LENGTH - 1, 1 },
	{ "with a right that it has", FIRST, 1, IB_ACCESS_REMOTE_READ },
	{ "one byte before it", FIRST - 1, 2, .err = -ERANGE },
	{ "one byte past it", FIRST + 1, LENGTH, .err = -ERANGE },
	{ "more than it holds", FIRST, LENGTH + 1, .err = -ERANGE },
	{ "the longest length", FIRST + 1, U32_MAX, .err = -ERANGE },
	{ "a range that wraps", U64_MAX - 3, 8, .err = -ERANGE },
	{ "with a right that it lacks", FIRST, 1, IB_ACCESS_REMOTE_WRITE, .err = -EACCES },
	{ "with one of two rights", FIRST, 1, IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_ATOMIC,
	  .err = -EACCES },
	{ "with another low key byte", FIRST, 1, .key_flip = 1, .err = -ENOKEY },
	{ "with another key number", FIRST, 1, .key_flip = 0x100, .err = -ENOKEY },
	{ "from another PD", FIRST, 1, .other_pd = true, .err = -EXDEV },
	{ "from another PD, with part of the key", FIRST, 1, .key_flip = 1, .other_pd = true,
	  .err = -ENOKEY },
};

KUNIT_ARRAY_PARAM_DESC(access, accesses, name);

static int make_host(struct kunit *test)
{
	test->priv = xroce_sim_host(test, 0, IB_QPT_RC, false);
	return 0;
}

static void an_access_needs_key_pd_range_and_rights(struct kunit *test)
{
	const struct access *access = test->param_value;
	struct sim_host *host = test->priv;
	static struct ib_pd other;
	struct xroce_accessor who = {
		&host->hca, access->other_pd ? &other : &host->pd, .rights = access->rights,
	};
	struct xroce_mr *mr, *got;

	mr = xroce_sim_mr(host, &host->pd, START, LENGTH,
			  IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ);
	got = xroce_mr_get(&who, mr->key ^ access->key_flip, access->iova, access->length);
	if (!IS_ERR(got))
		xroce_mr_put(got);
	KUNIT_EXPECT_PTR_EQ(test, got, access->err ? ERR_PTR(access->err) : mr);
}

static void a_revoked_key_opens_nothing(struct kunit *test)
{
	struct sim_host *host = test->priv;
	struct xroce_mr *mr = xroce_sim_mr(host, &host->pd, START, LENGTH, SIM_ALL_ACCESS);
	struct xroce_accessor who = { &host->hca, &host->pd };
	u32 key = mr->key;

	xroce_sim_dereg(host, mr);
	KUNIT_EXPECT_EQ(test, PTR_ERR(xroce_mr_get(&who, key, FIRST, 1)), -ENOKEY);
}

static void every_bit_of_a_key_varies(struct kunit *test)
{
	struct sim_host *host = test->priv;
	u32 varied = 0;
	int i;

	for (i = 0; i < 64; i++)
		varied |= host->key ^ xroce_sim_mr(host, &host->pd, 0, 1, 0)->key;
	KUNIT_EXPECT_EQ(test, varied, U32_MAX);
}

static void a_list_is_filled_across_entries_and_pages(struct kunit *test)
{
	struct sim_host *host = test->priv;
	u32 base = SIM_MEMORY / 2 - 10;
	struct xroce_sge sge[] = {
		{ SIM_IOVA + base, 30, host->key },
		{ 0, 0, 0 },
		{ SIM_IOVA + base + 40, 20, host->key },
	};
	struct xroce_sgl sgl = { { &host->hca, &host->pd, 0, IB_ACCESS_LOCAL_WRITE }, sge, 3 };
	const u8 *data = host->memory, *got = host->memory + base;

	KUNIT_EXPECT_EQ(test, xroce_sgl_check(&sgl, NULL), 0);
	KUNIT_EXPECT_EQ(test, xroce_sgl_write(&sgl, 5, data, 45), 0);
	KUNIT_EXPECT_NULL(test, memchr_inv(got, 0, 5));
	KUNIT_EXPECT_MEMEQ(test, got + 5, data, 25);
	KUNIT_EXPECT_NULL(test, memchr_inv(got + 30, 0, 10));
	KUNIT_EXPECT_MEMEQ(test, got + 40, data + 25, 20);
	KUNIT_EXPECT_EQ(test, got[60], 0);

	KUNIT_EXPECT_EQ(test, xroce_sgl_write(&sgl, 5, data, 46), -EMSGSIZE);
	KUNIT_EXPECT_EQ(test, got[60], 0);
	sge[2].key++;
	KUNIT_EXPECT_EQ(test, xroce_sgl_check(&sgl, NULL), -ENOKEY);
	KUNIT_EXPECT_EQ(test, xroce_sgl_write(&sgl, 30, data, 1), -ENOKEY);
}

static void a_request_is_read_from_its_ring_once(struct kunit *test)
{
	struct sim_host *host = test->priv;
	struct xroce_sq *sq = &host->qp.sq;
	struct xroce_cached_swqe *send;

	xroce_sim_post_send(host, &(struct sim_send){ .id = 7, .opcode = IB_WR_SEND, .length = 9 });
	send = xroce_sq_fetch(sq);
	KUNIT_ASSERT_NOT_NULL(test, send);
	memset(xroce_ring_entry(&sq->ring, 0), 0xff, sq->ring.stride);
	KUNIT_EXPECT_EQ(test, send->sge[0].length, 9);
	KUNIT_EXPECT_EQ(test, xroce_sq_oldest(sq)->wqe.wr_id, 7);
}

static void a_ring_full_of_garbage_yields_only_errors(struct kunit *test)
{
	struct sim_host *host = test->priv;
	struct xroce_cached_rwqe *recv = host->qp.recv;
	struct xroce_sq *sq = &host->qp.sq;
	struct xroce_rq *rq = &host->qp.rq;
	struct xroce_send_wqe *wqe = xroce_ring_entry(&sq->ring, 1);

	sq->ring.header->producer = sq->ring.entries + 1;
	KUNIT_EXPECT_NULL(test, xroce_sq_fetch(sq));

	memset(xroce_ring_entry(&sq->ring, 0), 0xff, sq->ring.stride);
	*wqe = (struct xroce_send_wqe){ .opcode = IB_WR_SEND, .count = sq->max_sge + 1 };
	sq->ring.header->producer = 2;
	KUNIT_EXPECT_EQ(test, xroce_sq_fetch(sq)->status, IB_WC_LOC_QP_OP_ERR);
	KUNIT_EXPECT_EQ(test, xroce_sq_fetch(sq)->status, IB_WC_LOC_QP_OP_ERR);

	memset(xroce_ring_entry(&rq->ring, 0), 0xff, rq->ring.stride);
	rq->ring.header->producer = 1;
	KUNIT_ASSERT_EQ(test, xroce_rq_take(rq, recv, 1), 0);
	KUNIT_EXPECT_TRUE(test, recv->malformed);
	KUNIT_EXPECT_EQ(test, recv->num_sge, 0);
}

static void a_doorbell_is_wanted_only_while_the_queue_is_idle(struct kunit *test)
{
	struct sim_host *host = test->priv;
	struct xroce_sq *sq = &host->qp.sq;

	KUNIT_EXPECT_NULL(test, xroce_sq_fetch(sq));
	KUNIT_EXPECT_TRUE(test, xroce_ring_wants_doorbell(&sq->ring));
	xroce_sim_post_send(host, &(struct sim_send){ .opcode = IB_WR_SEND });
	KUNIT_EXPECT_NOT_NULL(test, xroce_sq_fetch(sq));
	KUNIT_EXPECT_FALSE(test, xroce_ring_wants_doorbell(&sq->ring));
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(an_access_needs_key_pd_range_and_rights, access_gen_params),
	KUNIT_CASE(a_revoked_key_opens_nothing),
	KUNIT_CASE(every_bit_of_a_key_varies),
	KUNIT_CASE(a_list_is_filled_across_entries_and_pages),
	KUNIT_CASE(a_request_is_read_from_its_ring_once),
	KUNIT_CASE(a_ring_full_of_garbage_yields_only_errors),
	KUNIT_CASE(a_doorbell_is_wanted_only_while_the_queue_is_idle),
	{}
};

static struct kunit_suite memory_suite = {
	.name = "xroce_memory",
	.init = make_host,
	.test_cases = cases,
};

kunit_test_suite(memory_suite);
