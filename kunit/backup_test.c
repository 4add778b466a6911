// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The second path that the driver gives a connection, and the heartbeats that check it. */
#include "link.h"

#define MS		((u64)NSEC_PER_MSEC)
/* Half a minute: only a heartbeat can move a QP in time. */
#define LONG_TIMEOUT	23

static const struct pairing {
	const char *name;
	enum ib_qp_type type;
	enum ib_qp_state b_state;
} pairings[] = {
	{ "RC", IB_QPT_RC, IB_QPS_RTS },
	{ "RC to RTR", IB_QPT_RC, IB_QPS_RTR },
	{ "XRC to RTR", IB_QPT_XRC_INI, IB_QPS_RTR },
};

KUNIT_ARRAY_PARAM_DESC(pairing, pairings, name);

static bool is_ready(struct sim_host *host)
{
	bool ready;

	local_bh_disable();
	ready = xroce_failover_ready(&host->qp);
	local_bh_enable();
	return ready;
}

static void expect_standby(struct sim_host *host, enum xroce_path_state state)
{
	enum xroce_path_state found;

	local_bh_disable();
	found = xroce_failover_standby_state(&host->qp);
	local_bh_enable();
	KUNIT_EXPECT_EQ(host->test, found, state);
	KUNIT_EXPECT_EQ(host->test, is_ready(host), state == XROCE_PATH_WORKING);
}

static void expect_armed(struct sim_link *link, u8 port)
{
	xroce_sim_run(link, 1100 * MS);
	KUNIT_ASSERT_TRUE(link->test, is_ready(link->a));
	KUNIT_ASSERT_TRUE(link->test, is_ready(link->b));
	KUNIT_ASSERT_EQ(link->test, link->a->qp.primary.flow.port, port);
	KUNIT_ASSERT_EQ(link->test, link->b->qp.primary.flow.port, port);
	/* An idle QP costs nothing. */
	KUNIT_EXPECT_EQ(link->test, xroce_transport_deadline(&link->a->qp), XROCE_NEVER);
	KUNIT_EXPECT_EQ(link->test, xroce_transport_deadline(&link->b->qp), XROCE_NEVER);
}

static struct sim_link *backed_up(struct kunit *test)
{
	const struct pairing *pairing = test->param_value ?: pairings;
	struct sim_link *link = xroce_sim_link(test, pairing->type, false);

	xroce_sim_raise(link->a, xroce_sim_attr(link->a, 0), IB_QPS_RTS);
	xroce_sim_raise(link->b, xroce_sim_attr(link->b, 0), pairing->b_state);
	xroce_sim_back_up(link->a);
	xroce_sim_run(link, 1100 * MS);
	expect_standby(link->a, XROCE_PATH_REFUSED);
	xroce_sim_back_up(link->b);
	expect_armed(link, 1);
	KUNIT_EXPECT_EQ(test, link->sent, 0);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(link->b, IB_EVENT_COMM_EST), 0);
	return link;
}

/* Returns how long a write of one full packet has taken. */
static u64 expect_write(struct sim_link *link, enum ib_wc_status status)
{
	u64 start = link->now;

	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_RDMA_WRITE, .length = SIM_MTU });
	while (xroce_sim_empty(&link->a->send_cq) && link->now < start + 10000 * MS)
		xroce_sim_run(link, MS / 4);
	xroce_sim_expect(link->a, &link->a->send_cq, 0, status);
	return link->now - start;
}

static void migrate(struct sim_host *host)
{
	local_bh_disable();
	xroce_failover_migrate(&host->qp, XROCE_CAUSE_COMMAND);
	local_bh_enable();
	host->needs_poll = true;
}

static int path_events(struct sim_link *link)
{
	return xroce_sim_events(link->a, IB_EVENT_PATH_MIG) +
	       xroce_sim_events(link->a, IB_EVENT_PATH_MIG_ERR) +
	       xroce_sim_events(link->b, IB_EVENT_PATH_MIG) +
	       xroce_sim_events(link->b, IB_EVENT_PATH_MIG_ERR);
}

static void a_silent_cut_is_left_within_50_ms_and_armed_again_once_mended(struct kunit *test)
{
	struct sim_link *link = backed_up(test);
	int i;

	link->a->qp.primary.timeout = LONG_TIMEOUT;
	for (i = 0; i < 8; i++) {
		bool *fault = &(i < 4 ? link->cut : link->one_way)[1 + i % 2];

		expect_write(link, IB_WC_SUCCESS);
		xroce_sim_run(link, i * 3 * MS);
		*fault = true;
		KUNIT_EXPECT_LE(test, expect_write(link, IB_WC_SUCCESS), 50 * MS);
		xroce_sim_run(link, 1100 * MS);
		expect_standby(link->a, XROCE_PATH_SILENT);
		expect_standby(link->b, XROCE_PATH_SILENT);
		*fault = false;
		expect_armed(link, 2 - i % 2);
	}
	KUNIT_EXPECT_EQ(test, path_events(link), 0);
}

static void a_cut_too_brief_for_a_move_costs_no_timeout(struct kunit *test)
{
	struct sim_link *link = backed_up(test);

	link->a->qp.primary.timeout = LONG_TIMEOUT;
	expect_write(link, IB_WC_SUCCESS);
	link->cut[1] = true;
	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_RDMA_WRITE, .length = SIM_MTU });
	xroce_sim_run(link, 5 * MS);
	link->cut[1] = false;
	xroce_sim_run(link, 60 * MS);
	xroce_sim_expect(link->a, &link->a->send_cq, 0, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, link->a->qp.apm.count, 0);
}

static void an_alarm_has_both_ends_check_their_idle_paths(struct kunit *test)
{
	struct sim_link *link = backed_up(test);

	link->cut[2] = true;
	xroce_sim_run(link, 100 * MS);
	expect_standby(link->a, XROCE_PATH_WORKING);
	expect_standby(link->b, XROCE_PATH_WORKING);
	local_bh_disable();
	xroce_association_alarm(&link->a->association);
	local_bh_enable();
	xroce_sim_run(link, 30 * MS);
	expect_standby(link->a, XROCE_PATH_SILENT);
	expect_standby(link->b, XROCE_PATH_SILENT);
}

static void a_dead_standby_is_not_armed_and_not_moved_to(struct kunit *test)
{
	struct sim_link *link = backed_up(test);

	link->cut[2] = true;
	xroce_sim_run(link, 600 * MS);
	expect_standby(link->a, XROCE_PATH_SILENT);
	xroce_sim_set_ports(link->a, BIT(2));
	xroce_sim_set_ports(link->a, BIT(1) | BIT(2));
	expect_write(link, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, link->a->qp.apm.count, 0);
}

static void a_standby_that_has_only_just_died_is_left_again(struct kunit *test)
{
	struct sim_link *link = backed_up(test);

	link->a->qp.primary.timeout = LONG_TIMEOUT;
	link->cut[2] = true;
	xroce_sim_set_ports(link->a, BIT(2));
	KUNIT_EXPECT_EQ(test, link->a->qp.primary.flow.port, 2);
	xroce_sim_set_ports(link->a, BIT(1) | BIT(2));
	KUNIT_EXPECT_LE(test, expect_write(link, IB_WC_SUCCESS), 50 * MS);
}

static void a_path_that_drops_full_packets_is_not_armed_and_is_left(struct kunit *test)
{
	struct sim_link *link = backed_up(test);

	link->a->qp.primary.timeout = LONG_TIMEOUT;
	link->narrow[2] = true;
	xroce_sim_run(link, 1000 * MS);
	expect_standby(link->a, XROCE_PATH_NARROW);
	link->narrow[2] = false;
	expect_armed(link, 1);
	link->narrow[1] = true;
	KUNIT_EXPECT_LE(test, expect_write(link, IB_WC_SUCCESS), 1000 * MS);
}

static void two_paths_that_drop_full_packets_fail_after_the_retries_of_both(struct kunit *test)
{
	struct sim_link *link = backed_up(test);

	link->narrow[1] = true;
	link->narrow[2] = true;
	KUNIT_EXPECT_LE(test, expect_write(link, IB_WC_RETRY_EXC_ERR),
			2 * xroce_retry_patience(&link->a->qp) + MS);
	KUNIT_EXPECT_EQ(test, link->a->qp.apm.count, 1);
}

static void keep_busy(struct sim_link *link)
{
	struct ib_wc wc;

	while (xroce_cq_poll(&link->a->send_cq.ibcq, 1, &wc)) {
		KUNIT_ASSERT_EQ(link->test, wc.status, IB_WC_SUCCESS);
		xroce_sim_post(link, (struct sim_send){
			.opcode = IB_WR_RDMA_WRITE, .length = 64 * SIM_MTU,
		});
	}
}

/* At this rate, a packet takes as long as a full one of 1,024 bytes does at 2 Mbit/s. */
static void a_full_queue_moves_nothing(struct kunit *test)
{
	static const u32 limits[] = { 4, 16, 1000 };
	int i, j;

	for (i = 0; i < ARRAY_SIZE(limits); i++) {
		struct sim_bottleneck bottleneck = { 4300 * NSEC_PER_USEC, limits[i] };
		struct sim_link *link = backed_up(test);

		link->a->qp.primary.timeout = 14;
		link->towards[1] = &bottleneck;
		link->free_port = 2;
		link->observe = keep_busy;
		for (j = 0; j < 4; j++)
			xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_RDMA_WRITE });
		xroce_sim_run(link, 3000 * MS);
		KUNIT_EXPECT_GT(test, link->a->qp.req.unacked, 500);
		KUNIT_EXPECT_EQ_MSG(test, link->a->qp.apm.count, 0, "a queue of %u", limits[i]);
		xroce_sim_link_destroy(link);
	}
}

static void an_idle_peer_costs_two_heartbeats_a_second_on_each_path(struct kunit *test)
{
	struct sim_link *link = backed_up(test);

	link->heartbeats = 0;
	xroce_sim_run(link, 5000 * MS);
	/* Both ends send them, and each has an echo. */
	KUNIT_EXPECT_EQ(test, link->heartbeats, 5 * 2 * 2 * 2 * 2);
}

static void the_peer_follows_a_move_by_command_from_either_end(struct kunit *test)
{
	struct sim_link *link = backed_up(test);

	migrate(link->a);
	expect_armed(link, 2);
	migrate(link->b);
	expect_write(link, IB_WC_SUCCESS);
	expect_armed(link, 1);
	KUNIT_EXPECT_EQ(test, path_events(link), 0);
}

static void it_can_be_deleted_and_added_on_either_path(struct kunit *test)
{
	struct sim_link *link = backed_up(test);

	migrate(link->a);
	expect_armed(link, 2);
	xroce_sim_delete_backup(link->a);
	xroce_sim_run(link, 1100 * MS);
	KUNIT_EXPECT_FALSE(test, link->a->qp.alternate.loaded);
	expect_standby(link->b, XROCE_PATH_REFUSED);
	xroce_sim_delete_backup(link->b);
	expect_write(link, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, link->a->qp.primary.flow.port, 2);

	xroce_sim_back_up(link->a);
	xroce_sim_back_up(link->b);
	xroce_sim_run(link, 1100 * MS);
	expect_write(link, IB_WC_SUCCESS);
	expect_armed(link, 2);
}

static void the_programs_own_path_takes_over(struct kunit *test)
{
	struct sim_link *link = backed_up(test);
	struct ib_qp_attr attr = { .path_mig_state = IB_MIG_REARM };
	int mask = IB_QP_ALT_PATH | IB_QP_PATH_MIG_STATE;

	/* Until the program loads an alternate path, it cannot arm one. */
	KUNIT_EXPECT_EQ(test, xroce_sim_modify(link->a, &attr, IB_QP_PATH_MIG_STATE), -EINVAL);
	xroce_sim_set_migration(link->a, IB_MIG_MIGRATED);
	expect_armed(link, 1);

	link->cut[1] = true;
	expect_write(link, IB_WC_SUCCESS);
	xroce_sim_run(link, 1100 * MS);
	KUNIT_ASSERT_EQ(test, xroce_sim_modify(link->a, &attr, mask), 0);
	KUNIT_ASSERT_EQ(test, xroce_sim_modify(link->b, &attr, mask), 0);
	KUNIT_EXPECT_FALSE(test, xroce_backup_possible(&link->a->qp));
	link->cut[1] = false;
	xroce_sim_settle(link);
	KUNIT_EXPECT_EQ(test, link->b->qp.primary.flow.port, 2);
	xroce_sim_set_migration(link->a, IB_MIG_MIGRATED);
	xroce_sim_settle(link);
	KUNIT_EXPECT_EQ(test, link->b->qp.primary.flow.port, 1);
	KUNIT_EXPECT_EQ(test, path_events(link), 2);
}

/* The third host answers heartbeats, as any xroce device does, but is not the peer. */
static void no_packet_goes_by_a_path_that_the_far_end_has_not_confirmed(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
	struct xroce_flow flow = xroce_sim_flow(1, 2);
	struct xroce_header hdr;

	xroce_sim_back_up(link->a);
	xroce_sim_run(link, 1100 * MS);
	xroce_qp_header(&link->b->qp, &hdr, IB_OPCODE_RDMA_READ_REQUEST, 0);
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, link->a, &hdr, &flow), XROCE_RX_WRONG_PATH);
	link->cut[1] = true;
	expect_write(link, IB_WC_RETRY_EXC_ERR);
	for (int i = 0; i < link->sent; i++)
		KUNIT_EXPECT_EQ(test, link->log[i].port, 1);
}

static void expect_qp_0(struct sim_link *link, const struct sk_buff *skb)
{
	const u8 *bth = skb_transport_header(skb) + sizeof(struct udphdr);

	KUNIT_EXPECT_EQ(link->test, get_unaligned_be32(bth + 4), 0);
}

/* This holds whichever driver the peer runs, since RoCE has no QP 0. */
static void what_an_idle_connection_sends_reaches_no_qp(struct kunit *test)
{
	struct sim_link *link = backed_up(test);

	link->tap = expect_qp_0;
	link->heartbeats = 0;
	migrate(link->a);
	expect_armed(link, 2);
	KUNIT_EXPECT_GT(test, link->sent, 0);
	KUNIT_EXPECT_GT(test, link->heartbeats, 0);
}

static void a_qp_whose_peer_has_restarted_moves_no_new_connection(struct kunit *test)
{
	struct sim_link *link = backed_up(test);

	xroce_sim_restart_peer(link, link->a);
	xroce_sim_connect(link, 0);
	xroce_sim_back_up(link->a);
	xroce_sim_back_up(link->b);
	expect_armed(link, 1);
	migrate(link->orphan);
	expect_armed(link, 1);
	KUNIT_EXPECT_GT(test, link->verdicts[XROCE_RX_WRONG_PATH], 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(a_silent_cut_is_left_within_50_ms_and_armed_again_once_mended,
			 pairing_gen_params),
	KUNIT_CASE(a_cut_too_brief_for_a_move_costs_no_timeout),
	KUNIT_CASE(an_alarm_has_both_ends_check_their_idle_paths),
	KUNIT_CASE(a_dead_standby_is_not_armed_and_not_moved_to),
	KUNIT_CASE(a_standby_that_has_only_just_died_is_left_again),
	KUNIT_CASE(a_path_that_drops_full_packets_is_not_armed_and_is_left),
	KUNIT_CASE(two_paths_that_drop_full_packets_fail_after_the_retries_of_both),
	KUNIT_CASE(a_full_queue_moves_nothing),
	KUNIT_CASE(an_idle_peer_costs_two_heartbeats_a_second_on_each_path),
	KUNIT_CASE_PARAM(the_peer_follows_a_move_by_command_from_either_end, pairing_gen_params),
	KUNIT_CASE_PARAM(it_can_be_deleted_and_added_on_either_path, pairing_gen_params),
	KUNIT_CASE(the_programs_own_path_takes_over),
	KUNIT_CASE(no_packet_goes_by_a_path_that_the_far_end_has_not_confirmed),
	KUNIT_CASE(what_an_idle_connection_sends_reaches_no_qp),
	KUNIT_CASE(a_qp_whose_peer_has_restarted_moves_no_new_connection),
	{}
};

static struct kunit_suite backup_suite = { .name = "xroce_backup", .test_cases = cases };
kunit_test_suite(backup_suite);
