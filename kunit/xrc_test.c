// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What XRC adds to RC: the SRQ that each request names. */
#include "link.h"

#define TARGET	(SIM_MEMORY / 2)

static int make_link(struct kunit *test)
{
	test->priv = xroce_sim_connected(test, IB_QPT_XRC_INI, 0);
	return 0;
}

static void expect_refusal(struct sim_link *link)
{
	struct kunit *test = link->test;

	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, 0, IB_WC_REM_INV_REQ_ERR);
	KUNIT_EXPECT_EQ(test, xroce_sim_count(link, IB_OPCODE_ACKNOWLEDGE,
					      XROCE_NAK_INVALID_RD_REQUEST), 1);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(link->b, IB_EVENT_QP_ACCESS_ERR), 1);
	KUNIT_EXPECT_EQ(test, link->a->qp.state, IB_QPS_ERR);
	KUNIT_EXPECT_EQ(test, link->b->qp.state, IB_QPS_ERR);
}

static void each_send_lands_on_the_srq_that_it_names(struct kunit *test)
{
	struct sim_link *link = test->priv;
	struct sim_host *b = link->b;
	struct xroce_ibsrq *srqs[] = { b->srq, xroce_sim_srq(b, &b->pd, &b->xrcd) };
	int i;

	for (i = 0; i < 2; i++) {
		b->srq = srqs[i];
		xroce_sim_post_recv(b, i, TARGET, 600);
	}
	for (i = 1; i >= 0; i--) {
		u32 srqn = srqs[i]->srq->number;

		xroce_sim_post(link, (struct sim_send){
			.opcode = IB_WR_SEND, .length = 600, .srqn = srqn,
		});
		xroce_sim_settle(link);
		KUNIT_EXPECT_EQ(test, xroce_sim_expect(b, &b->recv_cq, i, IB_WC_SUCCESS).src_qp,
				srqn);
	}
	KUNIT_EXPECT_EQ(test, link->log[1].hdr.opcode, 0xa1);
	KUNIT_EXPECT_EQ(test, link->log[3].hdr.opcode, 0xb1);
	KUNIT_EXPECT_EQ(test, link->log[3].hdr.syndrome, 0x1f);
}

static void the_srqs_pd_checks_the_keys(struct kunit *test)
{
	struct sim_link *link = test->priv;
	struct sim_send write = { .opcode = IB_WR_RDMA_WRITE, .length = 8, .remote = TARGET };
	struct sim_host *a = link->a, *b = link->b;
	static struct ib_pd pd;

	write.srqn = xroce_sim_srq(b, &pd, &b->xrcd)->srq->number;
	write.rkey = xroce_sim_mr(b, &pd, TARGET, 8, SIM_ALL_ACCESS)->key;
	xroce_sim_post(link, write);
	write.rkey = b->key;
	xroce_sim_post(link, write);
	xroce_sim_settle(link);
	xroce_sim_expect(a, &a->send_cq, 0, IB_WC_SUCCESS);
	xroce_sim_expect(a, &a->send_cq, 0, IB_WC_REM_ACCESS_ERR);
}

static void a_number_without_an_srq_is_refused(struct kunit *test)
{
	xroce_sim_post(test->priv, (struct sim_send){ .opcode = IB_WR_SEND, .srqn = 999 });
	expect_refusal(test->priv);
}

static void expect_out_of_reach(struct sim_link *link, struct ib_xrcd *xrcd)
{
	xroce_sim_post(link, (struct sim_send){
		.opcode = IB_WR_RDMA_WRITE, .length = 8, .remote = TARGET,
		.srqn = xroce_sim_srq(link->b, &link->b->pd, xrcd)->srq->number,
	});
	expect_refusal(link);
	KUNIT_EXPECT_NULL(link->test, memchr_inv(link->b->memory + TARGET, 0, 8));
}

static void an_srq_of_another_domain_is_refused(struct kunit *test)
{
	static struct ib_xrcd other;

	expect_out_of_reach(test->priv, &other);
}

static void a_plain_srq_is_refused(struct kunit *test)
{
	expect_out_of_reach(test->priv, NULL);
}

static void begin_long_send(struct sim_link *link)
{
	xroce_sim_post_recv(link->b, 5, TARGET, 200 * SIM_MTU);
	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_SEND, .length = 200 * SIM_MTU });
	xroce_sim_run(link, SIM_LATENCY);
}

static void a_half_received_message_ends_with_its_srq(struct kunit *test)
{
	struct sim_link *link = test->priv;
	struct sim_host *b = link->b;
	u32 number = b->srq->srq->number;

	begin_long_send(link);
	xroce_sim_destroy_srq(b, b->srq);
	memset(b->memory + TARGET, 0, 200 * SIM_MTU);
	/* Even if a new SRQ gets its number. */
	b->hca.srqs.next = number;
	KUNIT_ASSERT_EQ(test, xroce_sim_srq(b, &b->pd, &b->xrcd)->srq->number, number);

	expect_refusal(link);
	KUNIT_EXPECT_NULL(test, memchr_inv(b->memory + TARGET, 0, 200 * SIM_MTU));
	KUNIT_EXPECT_TRUE(test, xroce_sim_empty(&b->recv_cq));
}

static void a_target_that_is_reset_gives_its_buffer_back(struct kunit *test)
{
	struct sim_link *link = test->priv;

	begin_long_send(link);
	xroce_sim_set_state(link->b, IB_QPS_RESET);
	xroce_sim_expect(link->b, &link->b->recv_cq, 5, IB_WC_WR_FLUSH_ERR);
}

static void a_failed_receive_is_told_to_all_who_share_the_target(struct kunit *test)
{
	struct sim_link *link = test->priv;

	xroce_sim_post_recv(link->b, 1, TARGET, 7);
	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_SEND, .length = 8 });
	xroce_sim_settle(link);
	xroce_sim_expect(link->b, &link->b->recv_cq, 1, IB_WC_LOC_LEN_ERR);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(link->b, IB_EVENT_QP_FATAL), 1);
}

static void each_end_takes_only_its_own_direction(struct kunit *test)
{
	struct xroce_header send = { .opcode = XROCE_OPCODE_XRC | IB_OPCODE_SEND_ONLY };
	struct xroce_header ack = { .opcode = XROCE_OPCODE_XRC | IB_OPCODE_ACKNOWLEDGE };
	struct sim_link *link = test->priv;

	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, link->a, &send, NULL), XROCE_RX_BAD_OPCODE);
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, link->b, &ack, NULL), XROCE_RX_BAD_OPCODE);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(each_send_lands_on_the_srq_that_it_names),
	KUNIT_CASE(the_srqs_pd_checks_the_keys),
	KUNIT_CASE(a_number_without_an_srq_is_refused),
	KUNIT_CASE(an_srq_of_another_domain_is_refused),
	KUNIT_CASE(a_plain_srq_is_refused),
	KUNIT_CASE(a_half_received_message_ends_with_its_srq),
	KUNIT_CASE(a_target_that_is_reset_gives_its_buffer_back),
	KUNIT_CASE(a_failed_receive_is_told_to_all_who_share_the_target),
	KUNIT_CASE(each_end_takes_only_its_own_direction),
	{}
};

static struct kunit_suite xrc_suite = {
	.name = "xroce_xrc",
	.init = make_link,
	.test_cases = cases,
};

kunit_test_suite(xrc_suite);
