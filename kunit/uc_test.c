// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Unreliable connections. */
#include "link.h"

#define TARGET	(SIM_MEMORY / 2)
#define LENGTH	(2 * SIM_MTU + 10)	/* three packets */

static int make_link(struct kunit *test)
{
	test->priv = xroce_sim_connected(test, IB_QPT_UC, 0xfffffe);
	return 0;
}

/* Whatever becomes of it, the sender sees success. */
static void transfer(struct sim_link *link, struct sim_send send)
{
	send.length = send.length ?: LENGTH;
	xroce_sim_post(link, send);
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, send.id, IB_WC_SUCCESS);
}

static void expect_arrival(struct sim_link *link, u32 from, u32 to)
{
	KUNIT_EXPECT_MEMEQ(link->test, link->b->memory + to, link->a->memory + from, LENGTH);
}

static void sends_and_writes_arrive_and_nothing_answers(struct kunit *test)
{
	struct sim_link *link = test->priv;
	struct sim_host *b = link->b;
	int i;

	xroce_sim_post_recv(b, 1, TARGET, LENGTH);
	xroce_sim_post_recv(b, 2, 0, 0);
	transfer(link, (struct sim_send){ .opcode = IB_WR_SEND });
	transfer(link, (struct sim_send){
		.id = 7, .opcode = IB_WR_RDMA_WRITE_WITH_IMM, .offset = 9,
		.remote = TARGET + LENGTH,
	});
	KUNIT_EXPECT_EQ(test, xroce_sim_expect(b, &b->recv_cq, 1, IB_WC_SUCCESS).byte_len, LENGTH);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(xroce_sim_expect(b, &b->recv_cq, 2, 0).ex.imm_data), 7);
	expect_arrival(link, 0, TARGET);
	expect_arrival(link, 9, TARGET + LENGTH);

	KUNIT_EXPECT_EQ(test, link->sent, 6);
	for (i = 0; i < 6; i++) {
		KUNIT_EXPECT_EQ(test, link->log[i].hdr.opcode & XROCE_TRANSPORT_MASK, IB_OPCODE_UC);
		KUNIT_EXPECT_FALSE(test, link->log[i].hdr.ackreq);
	}
}

static void a_lost_packet_costs_its_message_but_no_receive(struct kunit *test)
{
	struct sim_link *link = test->priv;
	struct sim_host *b = link->b;
	int lost;

	for (lost = 1; lost <= 3; lost++) {
		xroce_sim_post_recv(b, lost, TARGET, LENGTH);
		link->drop_at = link->sent + lost;
		transfer(link, (struct sim_send){ .opcode = IB_WR_SEND });
		transfer(link, (struct sim_send){ .opcode = IB_WR_RDMA_WRITE, .remote = TARGET });
		KUNIT_EXPECT_TRUE(test, xroce_sim_empty(&b->recv_cq));

		transfer(link, (struct sim_send){ .opcode = IB_WR_SEND, .offset = lost });
		xroce_sim_expect(b, &b->recv_cq, lost, IB_WC_SUCCESS);
		expect_arrival(link, lost, TARGET);
	}
}

static void a_full_queue_loses_nothing(struct kunit *test)
{
	struct sim_link *link = test->priv;
	int i;

	link->impair.refuse = 40;
	for (i = 0; i < 20; i++) {
		xroce_sim_post_recv(link->b, i, TARGET, LENGTH);
		xroce_sim_post(link, (struct sim_send){ i, IB_WR_SEND, .length = LENGTH });
	}
	xroce_sim_settle(link);
	for (i = 0; i < 20; i++) {
		xroce_sim_expect(link->a, &link->a->send_cq, i, IB_WC_SUCCESS);
		xroce_sim_expect(link->b, &link->b->recv_cq, i, IB_WC_SUCCESS);
	}
	KUNIT_EXPECT_EQ(test, link->sent, 60);
}

static void an_interface_that_drops_everything_does_not_hold_sends_for_ever(struct kunit *test)
{
	struct sim_link *link = test->priv;
	u64 start = link->now;

	link->impair.refuse = 100;
	transfer(link, (struct sim_send){ .opcode = IB_WR_SEND, .length = 200 * SIM_MTU });
	transfer(link, (struct sim_send){ .opcode = IB_WR_SEND });
	KUNIT_EXPECT_LT(test, link->now - start, NSEC_PER_SEC);
}

static void a_message_that_cannot_land_is_dropped_in_silence(struct kunit *test)
{
	struct sim_link *link = test->priv;

	transfer(link, (struct sim_send){ .opcode = IB_WR_SEND });
	transfer(link, (struct sim_send){ 0, IB_WR_RDMA_WRITE, .remote = TARGET, .rkey = 1 });
	KUNIT_EXPECT_EQ(test, link->verdicts[XROCE_RX_NO_BUFFER], 1);
	KUNIT_EXPECT_EQ(test, link->verdicts[XROCE_RX_ACCESS_ERROR], 1);
	KUNIT_EXPECT_EQ(test, link->sent, 6);
	KUNIT_EXPECT_NULL(test, memchr_inv(link->b->memory + TARGET, 0, LENGTH));

	transfer(link, (struct sim_send){ .opcode = IB_WR_RDMA_WRITE, .remote = TARGET });
	expect_arrival(link, 0, TARGET);
}

static void a_message_that_is_too_long_costs_no_receive(struct kunit *test)
{
	struct sim_link *link = test->priv;

	xroce_sim_post_recv(link->b, 1, TARGET, LENGTH);
	transfer(link, (struct sim_send){ .opcode = IB_WR_SEND, .length = LENGTH + 1 });
	KUNIT_EXPECT_EQ(test, link->verdicts[XROCE_RX_TOO_LONG], 1);
	transfer(link, (struct sim_send){ .opcode = IB_WR_SEND, .offset = 3 });
	xroce_sim_expect(link->b, &link->b->recv_cq, 1, IB_WC_SUCCESS);
	expect_arrival(link, 3, TARGET);
}

static void a_receive_with_a_wrong_key_fails_the_receiver(struct kunit *test)
{
	struct sim_link *link = test->priv;

	xroce_sim_post_recv_sge(link->b, 1, &(struct ib_sge){ SIM_IOVA, LENGTH, 1 }, 1);
	transfer(link, (struct sim_send){ .opcode = IB_WR_SEND });
	xroce_sim_expect(link->b, &link->b->recv_cq, 1, IB_WC_LOC_PROT_ERR);
	KUNIT_EXPECT_EQ(test, link->b->qp.state, IB_QPS_ERR);
}

static void a_failed_send_stops_only_the_send_queue(struct kunit *test)
{
	struct sim_link *link = test->priv;
	struct sim_host *a = link->a;

	xroce_sim_post(link, (struct sim_send){ .id = 1, .opcode = IB_WR_RDMA_READ });
	xroce_sim_post(link, (struct sim_send){ .id = 2, .opcode = IB_WR_SEND });
	xroce_sim_settle(link);
	xroce_sim_expect(a, &a->send_cq, 1, IB_WC_LOC_QP_OP_ERR);
	xroce_sim_expect(a, &a->send_cq, 2, IB_WC_WR_FLUSH_ERR);
	KUNIT_EXPECT_EQ(test, a->qp.state, IB_QPS_SQE);

	xroce_sim_set_state(a, IB_QPS_RTS);
	transfer(link, (struct sim_send){ .opcode = IB_WR_RDMA_WRITE, .remote = TARGET });
	expect_arrival(link, 0, TARGET);
}

static void arming_takes_traffic_both_ways_and_the_peer_follows(struct kunit *test)
{
	struct sim_send write = { .opcode = IB_WR_RDMA_WRITE, .remote = TARGET };
	struct sim_link *link = test->priv;
	struct sim_host *a = link->a, *b = link->b;

	xroce_sim_set_migration(a, IB_MIG_REARM);
	xroce_sim_set_migration(b, IB_MIG_REARM);
	transfer(link, write);
	KUNIT_EXPECT_EQ(test, a->qp.apm.state, IB_MIG_REARM);
	KUNIT_EXPECT_EQ(test, b->qp.apm.state, IB_MIG_ARMED);
	xroce_sim_post_send(b, &write);
	xroce_sim_settle(link);
	KUNIT_EXPECT_EQ(test, a->qp.apm.state, IB_MIG_ARMED);

	link->cut[1] = true;
	xroce_sim_set_migration(a, IB_MIG_MIGRATED);
	write.offset = 5;
	transfer(link, write);
	expect_arrival(link, 5, TARGET);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(a, IB_EVENT_PATH_MIG), 1);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(b, IB_EVENT_PATH_MIG), 1);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(sends_and_writes_arrive_and_nothing_answers),
	KUNIT_CASE(a_lost_packet_costs_its_message_but_no_receive),
	KUNIT_CASE(a_full_queue_loses_nothing),
	KUNIT_CASE(an_interface_that_drops_everything_does_not_hold_sends_for_ever),
	KUNIT_CASE(a_message_that_cannot_land_is_dropped_in_silence),
	KUNIT_CASE(a_message_that_is_too_long_costs_no_receive),
	KUNIT_CASE(a_receive_with_a_wrong_key_fails_the_receiver),
	KUNIT_CASE(a_failed_send_stops_only_the_send_queue),
	KUNIT_CASE(arming_takes_traffic_both_ways_and_the_peer_follows),
	{}
};

static struct kunit_suite uc_suite = {
	.name = "xroce_uc",
	.init = make_link,
	.test_cases = cases,
};

kunit_test_suite(uc_suite);
