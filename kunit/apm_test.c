// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Automatic path migration, on RC and on XRC. */
#include "workload.h"

static const struct transport {
	const char *name;
	enum ib_qp_type type;
} transports[] = {
	{ "RC", IB_QPT_RC },
	{ "XRC", IB_QPT_XRC_INI },
};

KUNIT_ARRAY_PARAM_DESC(transport, transports, name);

static struct sim_link *connected(struct kunit *test)
{
	return xroce_sim_connected(test, ((const struct transport *)test->param_value)->type, 0);
}

static struct sim_link *armed(struct kunit *test)
{
	struct sim_link *link = connected(test);

	xroce_sim_arm(link);
	return link;
}

static void expect_migrated(struct sim_link *link, int times)
{
	struct sim_host *hosts[] = { link->a, link->b };
	struct kunit *test = link->test;
	int i;

	for (i = 0; i < 2; i++) {
		KUNIT_ASSERT_EQ(test, hosts[i]->qp.apm.state, IB_MIG_MIGRATED);
		KUNIT_ASSERT_EQ(test, hosts[i]->ibqp.port, 1 + times % 2);
		KUNIT_ASSERT_EQ(test, hosts[i]->qp.primary.timeout, 10 + times % 2);
		KUNIT_ASSERT_EQ(test, xroce_sim_events(hosts[i], IB_EVENT_PATH_MIG), times);
		KUNIT_ASSERT_EQ(test, xroce_sim_events(hosts[i], IB_EVENT_PATH_MIG_ERR), 0);
	}
}

static void expect_write(struct sim_link *link, enum ib_wc_status status)
{
	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_RDMA_WRITE, .length = 8 });
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, 0, status);
}

static void an_idle_qp_arms_once_both_ends_have_asked(struct kunit *test)
{
	int first;

	for (first = 0; first < 2; first++) {
		struct sim_link *link = connected(test);
		struct sim_host *early = first ? link->b : link->a;
		struct sim_host *late = first ? link->a : link->b;

		xroce_sim_set_migration(early, IB_MIG_REARM);
		xroce_sim_run(link, NSEC_PER_SEC);
		KUNIT_EXPECT_EQ(test, early->qp.apm.state, IB_MIG_REARM);
		KUNIT_EXPECT_FALSE(test, link->log[0].hdr.migreq);

		link->impair.loss = 50;
		xroce_sim_set_migration(late, IB_MIG_REARM);
		xroce_sim_settle(link);
		KUNIT_EXPECT_EQ(test, early->qp.apm.state, IB_MIG_ARMED);
		KUNIT_EXPECT_EQ(test, late->qp.apm.state, IB_MIG_ARMED);
		KUNIT_EXPECT_EQ(test, xroce_transport_deadline(&link->a->qp), XROCE_NEVER);
		KUNIT_EXPECT_EQ(test, link->b->qp.resp.psn, 0);
	}
}

static void exhausted_retries_move_both_ends(struct kunit *test)
{
	struct sim_link *link = armed(test);

	link->cut[1] = true;
	expect_write(link, IB_WC_SUCCESS);
	expect_migrated(link, 1);
	KUNIT_EXPECT_TRUE(test, link->log[7].port == 1 && !link->log[7].hdr.migreq);
	KUNIT_EXPECT_TRUE(test, link->log[8].port == 2 && link->log[8].hdr.migreq);
}

static void either_end_migrates_by_hand_back_and_forth(struct kunit *test)
{
	struct sim_link *link = connected(test);
	int i;

	for (i = 1; i <= 4; i++) {
		xroce_sim_arm(link);
		xroce_sim_set_migration(i <= 2 ? link->a : link->b, IB_MIG_MIGRATED);
		xroce_sim_settle(link);
		expect_migrated(link, i);
		expect_write(link, IB_WC_SUCCESS);
	}
}

static void a_message_each_way_arms_however_soon_after_a_move(struct kunit *test)
{
	struct sim_link *link = armed(test);
	int i;

	for (i = 0; i < 6; i++) {
		xroce_sim_set_migration(i < 3 ? link->a : link->b, IB_MIG_MIGRATED);
		xroce_sim_run(link, 3 * SIM_LATENCY);
		xroce_sim_set_migration(link->a, IB_MIG_REARM);
		xroce_sim_set_migration(link->b, IB_MIG_REARM);
		xroce_sim_run(link, 3 * SIM_LATENCY);
		KUNIT_ASSERT_EQ(test, link->a->qp.apm.state, IB_MIG_ARMED);
		KUNIT_ASSERT_EQ(test, link->b->qp.apm.state, IB_MIG_ARMED);
		KUNIT_ASSERT_EQ(test, link->a->qp.primary.flow.port, 2 - i % 2);
		KUNIT_ASSERT_EQ(test, link->b->qp.primary.flow.port, 2 - i % 2);
	}
}

static void a_dead_port_is_left_at_once_but_only_for_a_live_one(struct kunit *test)
{
	struct sim_link *link = armed(test);
	struct xroce_qp *qp = &link->a->qp;

	link->cut[1] = true;
	KUNIT_EXPECT_FALSE(test, xroce_failover_ports_changed(qp, BIT(1)));
	KUNIT_EXPECT_FALSE(test, xroce_failover_ports_changed(qp, 0));
	KUNIT_EXPECT_TRUE(test, xroce_failover_ports_changed(qp, BIT(2)));
	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_RDMA_WRITE });
	xroce_sim_run(link, 2 * SIM_LATENCY);
	xroce_sim_expect(link->a, &link->a->send_cq, 0, IB_WC_SUCCESS);
	expect_migrated(link, 1);
}

static void two_dead_paths_fail_after_the_retries_of_both(struct kunit *test)
{
	struct sim_link *link = armed(test);
	u64 start = link->now;

	link->cut[1] = true;
	link->cut[2] = true;
	expect_write(link, IB_WC_RETRY_EXC_ERR);
	KUNIT_EXPECT_EQ(test, link->now - start, 8 * (4096ULL << 10) + 8 * (4096ULL << 11));
}

static void only_migreq_on_the_alternate_path_migrates(struct kunit *test)
{
	struct sim_link *link = armed(test);
	struct xroce_flow flow = xroce_sim_flow(0, 2);
	struct sim_host *b = link->b;
	struct xroce_header hdr;

	xroce_qp_header(&link->a->qp, &hdr, IB_OPCODE_RDMA_WRITE_ONLY, 0xffffff);
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, b, &hdr, &flow), XROCE_RX_WRONG_PATH);
	/* As if from before the arming. */
	hdr.migreq = true;
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, b, &hdr, NULL), XROCE_RX_DUPLICATE);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(b, IB_EVENT_PATH_MIG_ERR), 0);

	flow.saddr.s6_addr[15] = 9;
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, b, &hdr, &flow), XROCE_RX_WRONG_PATH);
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, b, &hdr, &flow), XROCE_RX_WRONG_PATH);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(b, IB_EVENT_PATH_MIG_ERR), 1);
	KUNIT_EXPECT_EQ(test, b->qp.apm.state, IB_MIG_ARMED);
}

static void arming_can_be_called_off(struct kunit *test)
{
	struct sim_link *link = connected(test);

	xroce_sim_set_migration(link->a, IB_MIG_REARM);
	xroce_sim_set_migration(link->a, IB_MIG_MIGRATED);
	expect_write(link, IB_WC_SUCCESS);
	KUNIT_EXPECT_TRUE(test, link->log[0].port == 1 && link->log[0].hdr.migreq);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(link->a, IB_EVENT_PATH_MIG), 0);

	xroce_sim_set_migration(link->a, IB_MIG_ARMED);
	KUNIT_EXPECT_EQ(test, link->a->qp.apm.state, IB_MIG_REARM);
}

static void rearming_at_once_does_not_strand_the_peer(struct kunit *test)
{
	struct sim_link *link = armed(test);

	link->drop_at = 1;
	xroce_sim_set_migration(link->a, IB_MIG_MIGRATED);
	xroce_sim_set_migration(link->a, IB_MIG_REARM);
	xroce_sim_run(link, NSEC_PER_SEC);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(link->b, IB_EVENT_PATH_MIG), 1);
	expect_write(link, IB_WC_SUCCESS);
}

static void a_peer_that_has_not_heard_of_the_arming_follows(struct kunit *test)
{
	struct sim_link *link = connected(test);

	xroce_sim_set_migration(link->a, IB_MIG_REARM);
	xroce_sim_set_migration(link->b, IB_MIG_REARM);
	link->drop_at = 1;
	xroce_sim_run(link, SIM_LATENCY);
	KUNIT_ASSERT_EQ(test, link->a->qp.apm.state, IB_MIG_ARMED);
	KUNIT_EXPECT_FALSE(test, xroce_apm_ready(&link->a->qp));

	/* The probe that says so is lost too. */
	__skb_queue_purge(&link->in_flight);
	KUNIT_ASSERT_EQ(test, link->b->qp.apm.state, IB_MIG_REARM);
	link->cut[1] = true;
	expect_write(link, IB_WC_SUCCESS);
	expect_migrated(link, 1);
}

static void a_packet_from_before_the_last_move_moves_nothing(struct kunit *test)
{
	struct sim_link *link = armed(test);
	struct xroce_header late;

	xroce_qp_header(&link->a->qp, &late, IB_OPCODE_RDMA_WRITE_ONLY, 0xffffff);
	late.migreq = true;
	xroce_sim_set_migration(link->a, IB_MIG_MIGRATED);
	xroce_sim_settle(link);
	xroce_sim_arm(link);
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, link->b, &late, NULL), XROCE_RX_DUPLICATE);
	expect_write(link, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, link->b->qp.apm.state, IB_MIG_ARMED);
	KUNIT_EXPECT_EQ(test, link->b->qp.apm.count, 1);
}

static void asking_again_leaves_a_qp_armed(struct kunit *test)
{
	int mask = IB_QP_ALT_PATH | IB_QP_PATH_MIG_STATE;
	struct ib_qp_attr attr = { .path_mig_state = IB_MIG_REARM };
	struct sim_link *link = armed(test);

	KUNIT_ASSERT_EQ(test, xroce_sim_modify(link->b, &attr, mask), 0);
	KUNIT_EXPECT_EQ(test, link->b->qp.apm.state, IB_MIG_ARMED);
}

/* Each end rearms as soon as it has moved, and moves without asking the other. */
static void move_restlessly(struct sim_link *link)
{
	u32 dice = prandom_u32_state(&link->random);
	struct sim_host *host = dice & 1 ? link->a : link->b;
	struct xroce_qp *qp = &host->qp;

	if (qp->apm.state == IB_MIG_ARMED && dice & 2 && link->sent < 1000)
		xroce_failover_request(qp, IB_MIG_MIGRATED, false);
	xroce_failover_request(&link->a->qp, IB_MIG_REARM, false);
	xroce_failover_request(&link->b->qp, IB_MIG_REARM, false);
	link->a->needs_poll = true;
	link->b->needs_poll = true;
}

static void restless_moves_under_loss_lose_and_repeat_nothing(struct kunit *test)
{
	u32 seed, moves = 0;

	for (seed = 1; seed <= 6; seed++) {
		struct sim_link *link = armed(test);

		link->impair = (struct sim_impairments){ .loss = 5, .duplicate = 5, .reorder = 5 };
		link->meddle = move_restlessly;
		xroce_sim_workload(link, seed, 32);
		KUNIT_EXPECT_EQ(test, link->a->qp.apm.count, link->b->qp.apm.count);
		moves += link->a->qp.apm.count;
		xroce_sim_link_destroy(link);
	}
	KUNIT_EXPECT_GT(test, moves, 30);
}

static void a_cut_at_any_packet_loses_and_repeats_nothing(struct kunit *test)
{
	u32 cut_at, packets = 0;

	/* The first round has no cut, and counts the packets. */
	for (cut_at = 0; cut_at <= packets; cut_at += xroce_sim_stride) {
		struct sim_link *link = armed(test);

		link->cut_at = cut_at;
		xroce_sim_workload(link, 1, 10);
		if (cut_at)
			expect_migrated(link, 1);
		else
			packets = link->sent;
		xroce_sim_link_destroy(link);
	}
	KUNIT_EXPECT_GT(test, packets, 20);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(an_idle_qp_arms_once_both_ends_have_asked, transport_gen_params),
	KUNIT_CASE_PARAM(exhausted_retries_move_both_ends, transport_gen_params),
	KUNIT_CASE_PARAM(either_end_migrates_by_hand_back_and_forth, transport_gen_params),
	KUNIT_CASE_PARAM(a_message_each_way_arms_however_soon_after_a_move, transport_gen_params),
	KUNIT_CASE_PARAM(a_dead_port_is_left_at_once_but_only_for_a_live_one, transport_gen_params),
	KUNIT_CASE_PARAM(two_dead_paths_fail_after_the_retries_of_both, transport_gen_params),
	KUNIT_CASE_PARAM(only_migreq_on_the_alternate_path_migrates, transport_gen_params),
	KUNIT_CASE_PARAM(arming_can_be_called_off, transport_gen_params),
	KUNIT_CASE_PARAM(rearming_at_once_does_not_strand_the_peer, transport_gen_params),
	KUNIT_CASE_PARAM(a_peer_that_has_not_heard_of_the_arming_follows, transport_gen_params),
	KUNIT_CASE_PARAM(a_packet_from_before_the_last_move_moves_nothing, transport_gen_params),
	KUNIT_CASE_PARAM(asking_again_leaves_a_qp_armed, transport_gen_params),
	KUNIT_CASE_PARAM_ATTR(restless_moves_under_loss_lose_and_repeat_nothing,
			      transport_gen_params, { .speed = KUNIT_SPEED_SLOW }),
	KUNIT_CASE_PARAM_ATTR(a_cut_at_any_packet_loses_and_repeats_nothing, transport_gen_params,
			      { .speed = KUNIT_SPEED_SLOW }),
	{}
};

static struct kunit_suite apm_suite = { .name = "xroce_apm", .test_cases = cases };
kunit_test_suite(apm_suite);
