// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The alternate path that the driver arms for a program. */
#include "link.h"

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

static void stop(struct sim_host *host)
{
	xroce_backup_stop(&host->qp);
	host->needs_poll = true;
}

static bool armed_after_a_while(struct sim_link *link)
{
	xroce_sim_run(link, 3ULL * NSEC_PER_SEC);
	return xroce_apm_ready(&link->a->qp) || xroce_apm_ready(&link->b->qp);
}

static void expect_armed(struct sim_link *link, u8 port)
{
	xroce_sim_settle(link);
	KUNIT_ASSERT_TRUE(link->test, xroce_apm_ready(&link->a->qp));
	KUNIT_ASSERT_TRUE(link->test, xroce_apm_ready(&link->b->qp));
	KUNIT_ASSERT_EQ(link->test, link->a->qp.primary.flow.port, port);
	KUNIT_ASSERT_EQ(link->test, link->b->qp.primary.flow.port, port);
	KUNIT_EXPECT_EQ(link->test, xroce_transport_deadline(&link->a->qp), XROCE_NEVER);
	KUNIT_EXPECT_EQ(link->test, xroce_transport_deadline(&link->b->qp), XROCE_NEVER);
}

static struct sim_link *backed_up(struct kunit *test)
{
	const struct pairing *pairing = test->param_value;
	struct sim_link *link = xroce_sim_link(test, pairing->type, false);

	xroce_sim_raise(link->a, xroce_sim_attr(link->a, 0), IB_QPS_RTS);
	xroce_sim_raise(link->b, xroce_sim_attr(link->b, 0), pairing->b_state);
	xroce_sim_back_up(link->a);
	KUNIT_EXPECT_FALSE(test, armed_after_a_while(link));
	xroce_sim_back_up(link->b);
	expect_armed(link, 1);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(link->b, IB_EVENT_COMM_EST), 0);
	return link;
}

static void expect_write(struct sim_link *link, enum ib_wc_status status)
{
	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_RDMA_WRITE, .length = 8 });
	xroce_sim_run(link, NSEC_PER_SEC);
	xroce_sim_expect(link->a, &link->a->send_cq, 0, status);
}

static int path_events(struct sim_host *host)
{
	return xroce_sim_events(host, IB_EVENT_PATH_MIG) +
	       xroce_sim_events(host, IB_EVENT_PATH_MIG_ERR);
}

static void it_arms_again_only_when_the_old_path_is_back(struct kunit *test)
{
	struct sim_link *link = backed_up(test);
	int i;

	link->impair.loss = 10;
	for (i = 0; i < 4; i++) {
		link->cut[1 + i % 2] = true;
		expect_write(link, IB_WC_SUCCESS);
		KUNIT_EXPECT_FALSE(test, armed_after_a_while(link));
		link->cut[1 + i % 2] = false;
		expect_armed(link, 2 - i % 2);
	}
	KUNIT_EXPECT_EQ(test, path_events(link->a) + path_events(link->b), 0);
}

static void a_path_that_is_not_armed_yet_is_tried_once(struct kunit *test)
{
	struct sim_link *link = backed_up(test);

	link->cut[1] = true;
	expect_write(link, IB_WC_SUCCESS);
	link->cut[1] = false;
	link->cut[2] = true;
	expect_write(link, IB_WC_SUCCESS);
	link->cut[1] = true;
	expect_write(link, IB_WC_RETRY_EXC_ERR);
	KUNIT_EXPECT_EQ(test, link->a->qp.apm.count, 3);
}

/* The standby probes on the old path must not pass for a peer that is still there. */
static void a_slower_peer_follows_two_quick_moves_in_time(struct kunit *test)
{
	struct sim_link *link = backed_up(test);
	struct xroce_qp *qp = &link->a->qp;

	qp->primary.timeout = 8;
	qp->alternate.timeout = 8;
	link->b->qp.primary.timeout = 14;
	link->b->qp.alternate.timeout = 14;
	xroce_apm_migrate(qp, XROCE_CAUSE_COMMAND);
	link->a->needs_poll = true;
	expect_armed(link, 2);
	xroce_apm_migrate(qp, XROCE_CAUSE_COMMAND);
	expect_write(link, IB_WC_SUCCESS);
	expect_armed(link, 1);
}

/* Standby probes on the new path must not pass for a peer that has followed. */
static void a_peer_that_is_probing_follows_a_move(struct kunit *test)
{
	struct sim_link *link = backed_up(test);

	xroce_apm_migrate(&link->a->qp, XROCE_CAUSE_COMMAND);
	xroce_apm_enter(&link->b->qp, IB_MIG_REARM, XROCE_CAUSE_PEER);
	link->b->needs_poll = true;
	link->cut[1] = true;
	expect_write(link, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, link->a->qp.apm.count, 1);
}

static void either_end_disarms_both_while_its_spare_port_is_down(struct kunit *test)
{
	struct sim_link *link = backed_up(test);
	int i;

	for (i = 0; i < 2; i++) {
		struct sim_host *host = i ? link->b : link->a;

		link->cut[2] = true;
		host->needs_poll = xroce_failover_ports_changed(&host->qp, BIT(1));
		KUNIT_EXPECT_FALSE(test, armed_after_a_while(link));
		link->cut[2] = false;
		host->needs_poll = xroce_failover_ports_changed(&host->qp, BIT(1) | BIT(2));
		expect_armed(link, 1);
	}
}

static void it_can_be_stopped_and_started_on_either_path(struct kunit *test)
{
	struct sim_link *link = backed_up(test);
	u8 port;

	for (port = 1; port <= 2; port++) {
		stop(link->a);
		KUNIT_EXPECT_FALSE(test, armed_after_a_while(link));
		expect_write(link, IB_WC_SUCCESS);
		KUNIT_EXPECT_EQ(test, xroce_backup_home(&link->a->qp)->flow.port, 1);
		xroce_sim_back_up(link->a);
		expect_armed(link, port);
		xroce_apm_migrate(&link->a->qp, XROCE_CAUSE_COMMAND);
		link->a->needs_poll = true;
		expect_armed(link, 3 - port);
	}
}

static void the_programs_own_path_takes_over(struct kunit *test)
{
	int mask = IB_QP_ALT_PATH | IB_QP_PATH_MIG_STATE;
	struct sim_link *link = backed_up(test);
	struct ib_qp_attr attr = { .path_mig_state = IB_MIG_REARM };

	/* Until the program loads an alternate path, it cannot arm one. */
	KUNIT_EXPECT_EQ(test, xroce_sim_modify(link->a, &attr, IB_QP_PATH_MIG_STATE), -EINVAL);
	xroce_sim_set_migration(link->a, IB_MIG_MIGRATED);
	expect_armed(link, 1);

	link->cut[1] = true;
	expect_write(link, IB_WC_SUCCESS);
	link->cut[1] = false;
	KUNIT_ASSERT_EQ(test, xroce_sim_modify(link->a, &attr, mask), 0);
	KUNIT_ASSERT_EQ(test, xroce_sim_modify(link->b, &attr, mask), 0);
	KUNIT_EXPECT_FALSE(test, xroce_backup_possible(&link->a->qp));
	expect_armed(link, 2);
	xroce_sim_set_migration(link->a, IB_MIG_MIGRATED);
	xroce_sim_settle(link);
	KUNIT_EXPECT_EQ(test, link->b->qp.primary.flow.port, 1);
	KUNIT_EXPECT_EQ(test, path_events(link->a) + path_events(link->b), 2);
}

static void a_refused_standby_probe_acknowledges_nothing(struct kunit *test)
{
	struct sim_link *link = xroce_sim_link(test, IB_QPT_XRC_INI, false);

	xroce_sim_raise(link->a, xroce_sim_attr(link->a, 0), IB_QPS_RTS);
	xroce_sim_raise(link->b, xroce_sim_attr(link->b, 0), IB_QPS_RTR);
	link->impair.refuse = 100;
	xroce_sim_back_up(link->b);
	xroce_sim_run(link, SIM_LATENCY);
	link->impair.refuse = 0;
	xroce_sim_run(link, 10 * NSEC_PER_MSEC);

	KUNIT_ASSERT_GT(test, link->sent, 1);
	for (int i = 0; i < min(link->sent, SIM_LOG); i++)
		KUNIT_EXPECT_EQ(test, link->log[i].hdr.probe, XROCE_PROBE_STANDBY);
}

static void expect_qp_0(struct sim_link *link, const struct sk_buff *skb)
{
	const u8 *bth = skb_transport_header(skb) + sizeof(struct udphdr);

	KUNIT_EXPECT_EQ(link->test, get_unaligned_be32(bth + 4), 0);
}

/* This holds whichever driver the peer runs, since RoCE has no QP 0. */
static void what_an_idle_qp_sends_reaches_no_qp(struct kunit *test)
{
	struct sim_link *link = backed_up(test);

	link->tap = expect_qp_0;
	link->sent = 0;
	xroce_apm_migrate(&link->a->qp, XROCE_CAUSE_COMMAND);
	link->a->needs_poll = true;
	expect_armed(link, 2);
	xroce_apm_migrate(&link->b->qp, XROCE_CAUSE_COMMAND);
	link->b->needs_poll = true;
	expect_armed(link, 1);
	KUNIT_EXPECT_GT(test, link->sent, 8);
}

static void a_qp_whose_peer_has_restarted_moves_no_new_connection(struct kunit *test)
{
	struct sim_link *link = backed_up(test);

	xroce_sim_restart_peer(link, link->a);
	xroce_sim_connect(link, 0);
	xroce_sim_arm(link);
	xroce_apm_migrate(&link->orphan->qp, XROCE_CAUSE_COMMAND);
	link->orphan->needs_poll = true;
	expect_armed(link, 1);
	KUNIT_EXPECT_GT(test, link->verdicts[XROCE_RX_WRONG_PATH], 0);
	KUNIT_EXPECT_EQ(test, path_events(link->b), 0);
}

static const void *both_in_rts(const void *prev, char *desc)
{
	return prev ? NULL : pairing_gen_params(NULL, desc);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(it_arms_again_only_when_the_old_path_is_back, pairing_gen_params),
	KUNIT_CASE_PARAM(a_path_that_is_not_armed_yet_is_tried_once, pairing_gen_params),
	KUNIT_CASE_PARAM(a_slower_peer_follows_two_quick_moves_in_time, pairing_gen_params),
	KUNIT_CASE_PARAM(a_peer_that_is_probing_follows_a_move, pairing_gen_params),
	KUNIT_CASE_PARAM(either_end_disarms_both_while_its_spare_port_is_down, pairing_gen_params),
	KUNIT_CASE_PARAM(it_can_be_stopped_and_started_on_either_path, pairing_gen_params),
	KUNIT_CASE_PARAM(the_programs_own_path_takes_over, both_in_rts),
	KUNIT_CASE(a_refused_standby_probe_acknowledges_nothing),
	KUNIT_CASE_PARAM(what_an_idle_qp_sends_reaches_no_qp, pairing_gen_params),
	KUNIT_CASE_PARAM(a_qp_whose_peer_has_restarted_moves_no_new_connection, pairing_gen_params),
	{}
};

static struct kunit_suite backup_suite = { .name = "xroce_backup", .test_cases = cases };
kunit_test_suite(backup_suite);
