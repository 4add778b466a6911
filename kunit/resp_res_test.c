// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Flushes and atomic writes, how many requests can await their responses, and fatal NAKs. */
#include "link.h"

#define TARGET	(SIM_MEMORY / 2)

static void write_and_flush(struct kunit *test, enum ib_qp_type type)
{
	u32 lost;

	/* There are three requests and three answers. */
	for (lost = 0; lost <= 6; lost++) {
		struct sim_link *link = xroce_sim_connected(test, type, 0);
		struct sim_host *a = link->a, *b = link->b;

		link->drop_at = lost;
		xroce_sim_post(link, (struct sim_send){
			0, IB_WR_RDMA_WRITE, .length = 100, .remote = TARGET + 8,
		});
		xroce_sim_post(link, (struct sim_send){
			1, IB_WR_FLUSH, .length = 100, .remote = TARGET + 8,
			.flush_type = IB_FLUSH_GLOBAL,
		});
		xroce_sim_post(link, (struct sim_send){
			2, IB_WR_ATOMIC_WRITE, lost & 1 ? XROCE_SEND_INLINE : 0, .offset = 200,
			.length = 8, .remote = TARGET,
		});
		xroce_sim_settle(link);

		xroce_sim_expect(a, &a->send_cq, 0, IB_WC_SUCCESS);
		KUNIT_EXPECT_EQ(test, xroce_sim_expect(a, &a->send_cq, 1, IB_WC_SUCCESS).opcode,
				IB_WC_FLUSH);
		KUNIT_EXPECT_EQ(test, xroce_sim_expect(a, &a->send_cq, 2, IB_WC_SUCCESS).opcode,
				IB_WC_ATOMIC_WRITE);
		KUNIT_EXPECT_EQ(test, memcmp(b->memory + TARGET, a->memory + 200, 8), 0);
		KUNIT_EXPECT_EQ(test, memcmp(b->memory + TARGET + 8, a->memory, 100), 0);
		xroce_sim_link_destroy(link);
	}
}

static void rc_flushes_and_writes_atomically_whichever_packet_is_lost(struct kunit *test)
{
	write_and_flush(test, IB_QPT_RC);
}

static void xrc_flushes_and_writes_atomically_whichever_packet_is_lost(struct kunit *test)
{
	write_and_flush(test, IB_QPT_XRC_INI);
}

static void change_the_word(struct sim_link *link)
{
	if (!link->verdicts[XROCE_RX_DUPLICATE])
		*(u64 *)(link->b->memory + TARGET) = 7;
}

static void a_repeated_atomic_write_is_answered_but_not_carried_out(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);

	link->drop_at = 2;
	link->meddle = change_the_word;
	xroce_sim_post(link, (struct sim_send){
		0, IB_WR_ATOMIC_WRITE, .length = 8, .remote = TARGET,
	});
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, 0, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, link->verdicts[XROCE_RX_DUPLICATE], 1);
	KUNIT_EXPECT_EQ(test, *(u64 *)(link->b->memory + TARGET), 7);
}

#define GLOBAL		.flush_type = IB_FLUSH_GLOBAL
#define PERSISTENT	.flush_type = IB_FLUSH_PERSISTENT

/* The region is the eight bytes at TARGET. */
static const struct outcome {
	const char *name;
	struct sim_send send;
	int rights;
	enum ib_wc_status status;
	int qp_lacks;
} outcomes[] = {
	{ "a persistent flush", { 0, IB_WR_FLUSH, .length = 8, PERSISTENT },
	  IB_ACCESS_FLUSH_PERSISTENT, IB_WC_SUCCESS },
	{ "a flush of a whole region, whatever its range",
	  { 0, IB_WR_FLUSH, .length = 99, .remote = 99, GLOBAL, .flush_level = IB_FLUSH_MR },
	  IB_ACCESS_FLUSH_GLOBAL, IB_WC_SUCCESS },
	{ "a flush past its region", { 0, IB_WR_FLUSH, .length = 9, GLOBAL },
	  IB_ACCESS_FLUSH_GLOBAL, IB_WC_REM_ACCESS_ERR },
	{ "a flush of the other type", { 0, IB_WR_FLUSH, .length = 8, PERSISTENT },
	  IB_ACCESS_FLUSH_GLOBAL, IB_WC_REM_ACCESS_ERR },
	{ "a flush of a whole region without the right",
	  { 0, IB_WR_FLUSH, GLOBAL, .flush_level = IB_FLUSH_MR }, 0, IB_WC_REM_ACCESS_ERR },
	{ "a flush that the QP forbids", { 0, IB_WR_FLUSH, .length = 8, GLOBAL },
	  IB_ACCESS_FLUSH_GLOBAL, IB_WC_REM_INV_REQ_ERR, IB_ACCESS_FLUSH_GLOBAL },
	{ "a flush of no type", { 0, IB_WR_FLUSH, .length = 8 },
	  IB_ACCESS_FLUSH_GLOBAL, IB_WC_LOC_QP_OP_ERR },
	{ "an atomic write to persistent memory", { 0, IB_WR_ATOMIC_WRITE, .length = 8 },
	  IB_ACCESS_REMOTE_WRITE | IB_ACCESS_FLUSH_PERSISTENT, IB_WC_SUCCESS },
	{ "an atomic write without the right to write", { 0, IB_WR_ATOMIC_WRITE, .length = 8 },
	  IB_ACCESS_REMOTE_ATOMIC, IB_WC_REM_ACCESS_ERR },
	{ "a misaligned atomic write", { 0, IB_WR_ATOMIC_WRITE, .length = 8, .remote = 4 },
	  IB_ACCESS_REMOTE_WRITE, IB_WC_REM_INV_REQ_ERR },
	{ "a short atomic write", { 0, IB_WR_ATOMIC_WRITE, .length = 4 },
	  IB_ACCESS_REMOTE_WRITE, IB_WC_LOC_LEN_ERR },
};

KUNIT_ARRAY_PARAM_DESC(outcome, outcomes, name);

static void each_needs_its_shape_and_rights(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
	const struct outcome *outcome = test->param_value;
	struct sim_send send = outcome->send;
	struct sim_host *b = link->b;
	struct ib_qp_attr attr = {
		.qp_access_flags = (SIM_ALL_ACCESS | XROCE_FLUSH_RIGHTS) & ~outcome->qp_lacks,
	};

	KUNIT_ASSERT_EQ(test, xroce_sim_modify(b, &attr, IB_QP_ACCESS_FLAGS), 0);
	send.rkey = xroce_sim_mr(b, &b->pd, TARGET, 8, outcome->rights)->key;
	send.remote += TARGET;
	xroce_sim_post(link, send);
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, 0, outcome->status);
	KUNIT_EXPECT_EQ(test, !!memchr_inv(b->memory + TARGET, 0, 16),
			!outcome->status && send.opcode == IB_WR_ATOMIC_WRITE);
}

static void set_depth(struct sim_host *host, u8 depth)
{
	struct ib_qp_attr attr = { .max_rd_atomic = depth, .max_dest_rd_atomic = depth };

	xroce_sim_set_state(host, IB_QPS_SQD);
	xroce_sim_resp_res(host, depth);
	KUNIT_ASSERT_EQ(host->test, 0, xroce_sim_modify(host, &attr, IB_QP_MAX_QP_RD_ATOMIC |
								     IB_QP_MAX_DEST_RD_ATOMIC));
	xroce_sim_set_state(host, IB_QPS_RTS);
}

static void post_additions(struct sim_link *link, u64 first, u64 count)
{
	u64 i;

	for (i = first; i < first + count; i++)
		xroce_sim_post(link, (struct sim_send){
			i, IB_WR_ATOMIC_FETCH_AND_ADD, .offset = TARGET + 8 * i, .length = 8,
			.remote = TARGET, .compare_add = 1,
		});
}

static void expect_additions(struct sim_link *link, u64 first, u64 count)
{
	u64 i;

	xroce_sim_settle(link);
	for (i = first; i < first + count; i++) {
		xroce_sim_expect(link->a, &link->a->send_cq, i, IB_WC_SUCCESS);
		KUNIT_ASSERT_EQ(link->test, ((u64 *)(link->a->memory + TARGET))[i], i);
	}
}

/* The requester then asks again for all that followed a lost response. */
static void forget_early_responses(struct sim_link *link)
{
	atomic_set(&link->a->hca.reorder_bytes, INT_MAX);
}

static void a_whole_queue_of_atomics_can_be_repeated(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
	int round;

	set_depth(link->a, XROCE_RD_ATOMIC_CEILING);
	set_depth(link->b, XROCE_RD_ATOMIC_CEILING);
	forget_early_responses(link);
	/* Far enough for every ring to come round. The first answer is lost each time. */
	for (round = 0; round < 5; round++) {
		/* A loss has left the window too small for them all. */
		xroce_macroflow_leave(&link->a->qp);
		xroce_sim_warm_up(link);
		link->drop_at = link->sent + SIM_DEPTH + 1;
		post_additions(link, round * SIM_DEPTH, SIM_DEPTH);
		expect_additions(link, round * SIM_DEPTH, SIM_DEPTH);
		KUNIT_EXPECT_EQ(test, link->verdicts[XROCE_RX_DUPLICATE], SIM_DEPTH);
	}
}

static void a_responder_that_grows_keeps_its_answers(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);

	forget_early_responses(link);
	post_additions(link, 0, 30);
	expect_additions(link, 0, 30);
	link->drop_at = link->sent + 5;
	post_additions(link, 30, 4);
	xroce_sim_run(link, SIM_LATENCY * 3 / 2);
	set_depth(link->b, XROCE_RD_ATOMIC_CEILING);
	expect_additions(link, 30, 4);
	KUNIT_EXPECT_EQ(test, link->verdicts[XROCE_RX_DUPLICATE], 4);
}

static void a_peer_may_round_its_depth_up_to_a_power_of_two(struct kunit *test)
{
	u8 depth;

	for (depth = 8; depth <= 9; depth++) {
		struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);

		set_depth(link->a, depth);
		set_depth(link->b, 5);
		/* So that all of the requests arrive before the first is answered. */
		link->b->qp.pause.until = link->now + 2 * SIM_LATENCY;
		post_additions(link, 0, depth);
		expect_additions(link, 0, 8);
		if (depth > 8)
			xroce_sim_expect(link->a, &link->a->send_cq, 8, IB_WC_REM_INV_REQ_ERR);
		xroce_sim_link_destroy(link);
	}
}

static void a_fatal_nak_and_the_responses_before_it_outlast_a_full_queue(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);

	post_additions(link, 0, 2);
	xroce_sim_post(link, (struct sim_send){ 2, IB_WR_RDMA_WRITE, .length = 8, .rkey = 1 });
	xroce_sim_run(link, SIM_LATENCY / 2);
	link->impair.refuse = 100;
	xroce_sim_run(link, NSEC_PER_MSEC);
	KUNIT_ASSERT_EQ(test, link->b->qp.state, IB_QPS_ERR);
	link->impair.refuse = 0;
	expect_additions(link, 0, 2);
	xroce_sim_expect(link->a, &link->a->send_cq, 2, IB_WC_REM_ACCESS_ERR);
}

static const struct failure {
	const char *name;
	struct sim_send send;
	enum ib_wc_status sent, received;
} failures[] = {
	{ "a write with immediate data and a wrong key",
	  { 0, IB_WR_RDMA_WRITE_WITH_IMM, .length = 8, .rkey = 1 },
	  IB_WC_REM_ACCESS_ERR, IB_WC_LOC_ACCESS_ERR },
	{ "a send with a key that cannot be invalidated",
	  { 0, IB_WR_SEND_WITH_INV, .length = 8, .rkey = 1 },
	  IB_WC_REM_ACCESS_ERR, IB_WC_REM_INV_REQ_ERR },
	{ "a long write, which fails before it names its immediate data",
	  { 0, IB_WR_RDMA_WRITE_WITH_IMM, .length = SIM_MTU + 1, .rkey = 1 },
	  IB_WC_REM_ACCESS_ERR, IB_WC_WR_FLUSH_ERR },
};

KUNIT_ARRAY_PARAM_DESC(failure, failures, name);

static void a_failed_request_fails_the_receive_that_it_uses(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
	const struct failure *failure = test->param_value;
	struct sim_host *b = link->b;

	xroce_sim_post_recv(b, 1, TARGET, 8);
	xroce_sim_post_recv(b, 2, TARGET, 8);
	xroce_sim_post(link, failure->send);
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, 0, failure->sent);
	xroce_sim_expect(b, &b->recv_cq, 1, failure->received);
	xroce_sim_expect(b, &b->recv_cq, 2, IB_WC_WR_FLUSH_ERR);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(b, IB_EVENT_QP_ACCESS_ERR), 1);
}

static void a_qp_without_an_event_handler_can_fail(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);

	link->b->ibqp.event_handler = NULL;
	xroce_sim_post(link, (struct sim_send){ 0, IB_WR_RDMA_WRITE, .length = 8, .rkey = 1 });
	xroce_sim_settle(link);
	KUNIT_EXPECT_EQ(test, link->b->qp.state, IB_QPS_ERR);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(link->b, IB_EVENT_QP_ACCESS_ERR), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(rc_flushes_and_writes_atomically_whichever_packet_is_lost),
	KUNIT_CASE(xrc_flushes_and_writes_atomically_whichever_packet_is_lost),
	KUNIT_CASE(a_repeated_atomic_write_is_answered_but_not_carried_out),
	KUNIT_CASE_PARAM(each_needs_its_shape_and_rights, outcome_gen_params),
	KUNIT_CASE_SLOW(a_whole_queue_of_atomics_can_be_repeated),
	KUNIT_CASE(a_responder_that_grows_keeps_its_answers),
	KUNIT_CASE(a_peer_may_round_its_depth_up_to_a_power_of_two),
	KUNIT_CASE(a_fatal_nak_and_the_responses_before_it_outlast_a_full_queue),
	KUNIT_CASE_PARAM(a_failed_request_fails_the_receive_that_it_uses, failure_gen_params),
	KUNIT_CASE(a_qp_without_an_event_handler_can_fail),
	{}
};

static struct kunit_suite resp_res_suite = { .name = "xroce_resp_res", .test_cases = cases };

kunit_test_suite(resp_res_suite);
