// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The reliable transport, one mechanism at a time. */
#include "link.h"
#include "transport/window.h"

#define TARGET		(SIM_MEMORY / 2)
#define TIMEOUT		(4096ULL << 10)

static int make_link(struct kunit *test)
{
	/* So that nearly every case crosses the wrap. */
	test->priv = xroce_sim_connected(test, IB_QPT_RC, 0xfffffe);
	return 0;
}

static void expect_done(struct sim_link *link, u64 id)
{
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, id, IB_WC_SUCCESS);
}

static void post_write(struct sim_link *link, u32 length)
{
	xroce_sim_post(link, (struct sim_send){
		.opcode = IB_WR_RDMA_WRITE, .length = length, .remote = TARGET,
	});
}

static void post_read(struct sim_link *link, u64 id, u32 length)
{
	xroce_sim_post(link, (struct sim_send){
		.id = id, .opcode = IB_WR_RDMA_READ, .length = length, .offset = TARGET,
	});
}

static void expect_moved(struct sim_host *from, struct sim_host *to, u32 length)
{
	KUNIT_EXPECT_EQ(to->test, memcmp(to->memory + TARGET, from->memory, length), 0);
	KUNIT_EXPECT_EQ(to->test, to->memory[TARGET + length], 0);
}

static void a_send_of_mtu_plus_one_is_two_packets_and_an_ack(struct kunit *test)
{
	struct sim_link *link = test->priv;
	const struct sim_record *log = link->log;
	struct ib_wc wc;

	xroce_sim_post_recv(link->b, 9, TARGET, 1000);
	xroce_sim_post(link, (struct sim_send){
		.id = 42, .opcode = IB_WR_SEND_WITH_IMM, .length = SIM_MTU + 1,
		.flags = XROCE_SEND_SOLICITED,
	});
	expect_done(link, 42);
	expect_moved(link->a, link->b, SIM_MTU + 1);
	wc = xroce_sim_expect(link->b, &link->b->recv_cq, 9, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, wc.byte_len, SIM_MTU + 1);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(wc.ex.imm_data), 42);

	KUNIT_ASSERT_EQ(test, link->sent, 3);
	KUNIT_EXPECT_EQ(test, log[0].hdr.opcode, IB_OPCODE_RC_SEND_FIRST);
	KUNIT_EXPECT_EQ(test, log[1].hdr.opcode, IB_OPCODE_RC_SEND_LAST_WITH_IMMEDIATE);
	KUNIT_EXPECT_TRUE(test, !log[0].hdr.solicited && log[1].hdr.solicited);
	KUNIT_EXPECT_EQ(test, log[1].hdr.payload_len, 1);
	KUNIT_EXPECT_EQ(test, log[2].hdr.psn, 0xffffff);
	KUNIT_EXPECT_EQ(test, log[2].hdr.msn, 1);
}

static void empty_operations_check_no_key(struct kunit *test)
{
	struct sim_link *link = test->priv;
	struct sim_send send = { .lkey = 1, .rkey = 1, .remote = U32_MAX };

	xroce_sim_post_recv_sge(link->b, 0, &(struct ib_sge){}, 1);
	send.opcode = IB_WR_RDMA_WRITE_WITH_IMM;
	xroce_sim_post(link, send);
	expect_done(link, 0);
	KUNIT_EXPECT_EQ(test, xroce_sim_expect(link->b, &link->b->recv_cq, 0, IB_WC_SUCCESS).opcode,
			IB_WC_RECV_RDMA_WITH_IMM);
	send.opcode = IB_WR_RDMA_READ;
	xroce_sim_post(link, send);
	expect_done(link, 0);
}

static void a_gap_draws_one_nak_and_needs_no_timeout_or_retry(struct kunit *test)
{
	struct sim_link *link = test->priv;
	u64 start = link->now;

	link->a->qp.retry_cnt = 0;
	link->drop_at = 3;
	post_write(link, 10 * SIM_MTU);
	expect_done(link, 0);
	expect_moved(link->a, link->b, 10 * SIM_MTU);
	KUNIT_EXPECT_EQ(test, xroce_sim_count(link, IB_OPCODE_ACKNOWLEDGE, XROCE_NAK_SEQUENCE), 1);
	KUNIT_EXPECT_EQ(test, xroce_sim_count(link, IB_OPCODE_RDMA_WRITE_FIRST, 0), 1);
	KUNIT_EXPECT_LT(test, link->now - start, TIMEOUT);
}

static void a_lost_ack_repeats_the_send_but_not_the_receive(struct kunit *test)
{
	struct sim_link *link = test->priv;

	link->drop_at = 2;
	xroce_sim_post_recv(link->b, 1, TARGET, 8);
	xroce_sim_post_recv(link->b, 2, TARGET, 8);
	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_SEND, .length = 8 });
	expect_done(link, 0);
	KUNIT_EXPECT_EQ(test, link->log[2].time - link->log[0].time, TIMEOUT);
	xroce_sim_expect(link->b, &link->b->recv_cq, 1, IB_WC_SUCCESS);
	KUNIT_EXPECT_TRUE(test, xroce_sim_empty(&link->b->recv_cq));
}

static void a_repeated_atomic_gets_its_saved_result(struct kunit *test)
{
	struct sim_link *link = test->priv;
	u64 *counter = (u64 *)(link->b->memory + TARGET);

	*counter = 40;
	link->drop_at = 2;
	xroce_sim_post(link, (struct sim_send){
		.opcode = IB_WR_ATOMIC_FETCH_AND_ADD, .offset = TARGET, .length = 8,
		.remote = TARGET, .compare_add = 2,
	});
	expect_done(link, 0);
	KUNIT_EXPECT_EQ(test, xroce_sim_count(link, IB_OPCODE_FETCH_ADD, 0), 2);
	KUNIT_EXPECT_EQ(test, *counter, 42);
	KUNIT_EXPECT_EQ(test, *(u64 *)(link->a->memory + TARGET), 40);
}

static void only_a_reads_lost_response_is_asked_for_again(struct kunit *test)
{
	struct sim_link *link = test->priv;
	const struct xroce_header *again = &link->log[6].hdr;

	link->drop_at = 4;
	post_read(link, 0, 5 * SIM_MTU - 1);
	expect_done(link, 0);
	expect_moved(link->b, link->a, 5 * SIM_MTU - 1);
	KUNIT_EXPECT_EQ(test, again->opcode, IB_OPCODE_RC_RDMA_READ_REQUEST);
	KUNIT_EXPECT_EQ(test, again->psn, 0);
	KUNIT_EXPECT_EQ(test, again->va, SIM_IOVA + 2 * SIM_MTU);
	KUNIT_EXPECT_EQ(test, again->dma_len, SIM_MTU);
	KUNIT_EXPECT_EQ(test, link->sent, 8);
}

static void a_lost_read_request_is_repeated_in_two_parts(struct kunit *test)
{
	struct sim_link *link = test->priv;

	link->drop_at = 1;
	post_read(link, 0, 5 * SIM_MTU);
	expect_done(link, 0);
	expect_moved(link->b, link->a, 5 * SIM_MTU);
	KUNIT_EXPECT_EQ(test, link->log[1].hdr.dma_len, SIM_MTU);
	KUNIT_EXPECT_EQ(test, link->log[3].hdr.dma_len, 4 * SIM_MTU);
	KUNIT_EXPECT_EQ(test, link->sent, 8);
}

/* Returns how many packets it takes to write ten, if the third is lost. */
static int packets_for_ten(struct sim_link *link)
{
	link->drop_at = 3;
	post_write(link, 10 * SIM_MTU);
	expect_done(link, 0);
	expect_moved(link->a, link->b, 10 * SIM_MTU);
	KUNIT_EXPECT_EQ(link->test, xroce_counter_read(&link->a->hca, 1, XROCE_ACK_TIMEOUTS), 0);
	return xroce_sim_count(link, IB_OPCODE_RDMA_WRITE_FIRST, 0) +
	       xroce_sim_count(link, IB_OPCODE_RDMA_WRITE_MIDDLE, 0) +
	       xroce_sim_count(link, IB_OPCODE_RDMA_WRITE_LAST, 0);
}

static void only_a_lost_packet_is_sent_again(struct kunit *test)
{
	struct sim_link *link = test->priv;

	KUNIT_EXPECT_EQ(test, packets_for_ten(link), 11);
	KUNIT_EXPECT_EQ(test, atomic_read(&link->b->hca.reorder_bytes), 0);
}

static void a_peer_that_keeps_nothing_after_a_gap_gets_it_all_again(struct kunit *test)
{
	struct sim_link *link = test->priv;

	atomic_set(&link->b->hca.reorder_bytes, INT_MAX);
	KUNIT_EXPECT_EQ(test, packets_for_ten(link), 18);
}

static void an_ack_does_not_complete_a_read_before_it(struct kunit *test)
{
	struct sim_link *link = test->priv;
	u64 start = link->now;

	link->drop_at = 3;
	post_read(link, 1, 100);
	post_write(link, 0);
	expect_done(link, 1);
	expect_done(link, 0);
	expect_moved(link->b, link->a, 100);
	KUNIT_EXPECT_LT(test, link->now - start, TIMEOUT);
}

static void a_peers_long_read_is_answered_in_full(struct kunit *test)
{
	struct sim_link *link = test->priv;
	struct xroce_header hdr = {
		.opcode = IB_OPCODE_RC_RDMA_READ_REQUEST, .psn = 0xfffffe,
		.va = SIM_IOVA, .rkey = link->b->key, .dma_len = 300 * SIM_MTU,
	};

	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, link->b, &hdr, NULL), XROCE_RX_ACCEPTED);
	xroce_sim_settle(link);
	KUNIT_ASSERT_EQ(test, link->sent, 300);
	KUNIT_EXPECT_EQ(test, link->log[299].hdr.opcode, IB_OPCODE_RC_RDMA_READ_RESPONSE_LAST);
	KUNIT_EXPECT_EQ(test, link->log[299].hdr.psn, 297);
}

static void no_more_reads_are_out_than_max_rd_atomic(struct kunit *test)
{
	struct sim_link *link = test->priv;
	int i;

	for (i = 0; i < 10; i++)
		post_read(link, i, 8);
	xroce_sim_run(link, 1);
	KUNIT_EXPECT_EQ(test, link->sent, 4);
	for (i = 0; i < 10; i++)
		expect_done(link, i);
}

static void a_fence_waits_for_earlier_reads(struct kunit *test)
{
	struct sim_link *link = test->priv;

	post_read(link, 1, 8);
	xroce_sim_post(link, (struct sim_send){ 2, IB_WR_RDMA_WRITE, XROCE_SEND_FENCE });
	expect_done(link, 1);
	expect_done(link, 2);
	KUNIT_EXPECT_EQ(test, link->log[1].hdr.opcode, IB_OPCODE_RC_RDMA_READ_RESPONSE_ONLY);
	KUNIT_EXPECT_EQ(test, link->log[2].hdr.opcode, IB_OPCODE_RC_RDMA_WRITE_ONLY);
}

static void the_window_bounds_what_is_unacknowledged(struct kunit *test)
{
	struct sim_link *link = test->priv;

	post_write(link, 250 * SIM_MTU);
	xroce_sim_run(link, 1);
	KUNIT_EXPECT_EQ(test, link->sent, XROCE_INITIAL_WINDOW);
	KUNIT_EXPECT_FALSE(test, xroce_ring_wants_doorbell(&link->a->qp.sq.ring));
	expect_done(link, 0);
	expect_moved(link->a, link->b, 250 * SIM_MTU);
}

static void a_dead_path_fails_in_the_time_that_the_attributes_give(struct kunit *test)
{
	struct sim_link *link = test->priv;
	u64 start = link->now;

	link->cut[1] = true;
	post_write(link, 8);
	post_read(link, 1, 8);
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, 0, IB_WC_RETRY_EXC_ERR);
	xroce_sim_expect(link->a, &link->a->send_cq, 1, IB_WC_WR_FLUSH_ERR);
	KUNIT_EXPECT_EQ(test, xroce_sim_count(link, IB_OPCODE_RDMA_WRITE_ONLY, 0), 8);
	KUNIT_EXPECT_EQ(test, link->now - start, 8 * TIMEOUT);
}

static void a_round_trip_may_grow_longer_than_the_retries_take(struct kunit *test)
{
	struct sim_link *link = test->priv;

	for (link->latency = TIMEOUT / 4; link->latency < 40 * TIMEOUT; link->latency *= 2) {
		post_write(link, 8);
		expect_done(link, 0);
	}
}

static void progress_gives_the_retries_back(struct kunit *test)
{
	struct sim_link *link = test->priv;
	int i;

	for (i = 0; i < 3; i++) {
		link->cut[1] = true;
		post_write(link, 8);
		xroce_sim_run(link, 7 * TIMEOUT - 1);
		link->cut[1] = false;
		expect_done(link, 0);
	}
}

static void timeout_zero_never_retries_and_a_tiny_one_has_a_floor(struct kunit *test)
{
	struct sim_link *link = test->priv;

	link->cut[1] = true;
	link->a->qp.primary.timeout = 0;
	post_write(link, 8);
	xroce_sim_settle(link);
	KUNIT_EXPECT_EQ(test, link->sent, 1);
	KUNIT_EXPECT_TRUE(test, xroce_sim_empty(&link->a->send_cq));

	link->a->qp.primary.timeout = 1;
	link->a->needs_poll = true;
	xroce_sim_settle(link);
	KUNIT_EXPECT_EQ(test, link->log[2].time - link->log[1].time, NSEC_PER_MSEC);
}

static void rnr_waits_as_told_and_seven_means_for_ever(struct kunit *test)
{
	struct sim_link *link = test->priv;

	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_SEND, .length = 8 });
	xroce_sim_run(link, 50 * NSEC_PER_MSEC);
	KUNIT_EXPECT_GT(test, xroce_sim_count(link, IB_OPCODE_ACKNOWLEDGE, XROCE_KIND_RNR | 12),
			70);
	KUNIT_EXPECT_EQ(test, link->log[2].time - link->log[1].time,
			SIM_LATENCY + 640 * NSEC_PER_USEC);
	xroce_sim_post_recv(link->b, 0, TARGET, 8);
	expect_done(link, 0);
	expect_moved(link->a, link->b, 8);
}

static void rnr_retries_run_out(struct kunit *test)
{
	struct sim_link *link = test->priv;

	link->a->qp.rnr_retry = 2;
	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_SEND });
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, 0, IB_WC_RNR_RETRY_EXC_ERR);
	KUNIT_EXPECT_EQ(test, xroce_sim_count(link, IB_OPCODE_SEND_ONLY, 0), 3);
	KUNIT_EXPECT_EQ(test, link->b->qp.state, IB_QPS_RTS);
}

static void a_full_queue_costs_no_retry(struct kunit *test)
{
	struct sim_link *link = test->priv;

	link->a->qp.retry_cnt = 0;
	link->impair.refuse = 20;
	post_write(link, 40 * SIM_MTU);
	post_read(link, 1, 40 * SIM_MTU);
	expect_done(link, 0);
	expect_done(link, 1);
	expect_moved(link->a, link->b, 40 * SIM_MTU);
	expect_moved(link->b, link->a, 40 * SIM_MTU);
	KUNIT_EXPECT_EQ(test, link->verdicts[XROCE_RX_ACCEPTED], link->sent);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_send_of_mtu_plus_one_is_two_packets_and_an_ack),
	KUNIT_CASE(empty_operations_check_no_key),
	KUNIT_CASE(a_gap_draws_one_nak_and_needs_no_timeout_or_retry),
	KUNIT_CASE(a_lost_ack_repeats_the_send_but_not_the_receive),
	KUNIT_CASE(a_repeated_atomic_gets_its_saved_result),
	KUNIT_CASE(only_a_reads_lost_response_is_asked_for_again),
	KUNIT_CASE(a_lost_read_request_is_repeated_in_two_parts),
	KUNIT_CASE(only_a_lost_packet_is_sent_again),
	KUNIT_CASE(a_peer_that_keeps_nothing_after_a_gap_gets_it_all_again),
	KUNIT_CASE(an_ack_does_not_complete_a_read_before_it),
	KUNIT_CASE(a_peers_long_read_is_answered_in_full),
	KUNIT_CASE(no_more_reads_are_out_than_max_rd_atomic),
	KUNIT_CASE(a_fence_waits_for_earlier_reads),
	KUNIT_CASE(the_window_bounds_what_is_unacknowledged),
	KUNIT_CASE(a_dead_path_fails_in_the_time_that_the_attributes_give),
	KUNIT_CASE(a_round_trip_may_grow_longer_than_the_retries_take),
	KUNIT_CASE(progress_gives_the_retries_back),
	KUNIT_CASE(timeout_zero_never_retries_and_a_tiny_one_has_a_floor),
	KUNIT_CASE(rnr_waits_as_told_and_seven_means_for_ever),
	KUNIT_CASE(rnr_retries_run_out),
	KUNIT_CASE(a_full_queue_costs_no_retry),
	{}
};

static struct kunit_suite rc_suite = { .name = "xroce_rc", .init = make_link, .test_cases = cases };
kunit_test_suite(rc_suite);
