// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a QP tells of itself, and how injection rules choose packets. */
#include "inject/rule.h"
#include "link.h"
#include "object/names.h"
#include "transport/stall.h"

static struct xroce_report reports[16];
static int num_reports;

static void record(struct xroce_hca *hca, const struct xroce_report *report)
{
	if (num_reports < ARRAY_SIZE(reports))
		reports[num_reports++] = *report;
}

static void observe(struct sim_host *host)
{
	num_reports = 0;
	host->hca.observer = record;
}

static void expect_report(struct kunit *test, int index, enum xroce_report_type what, u32 to,
			  enum xroce_cause cause)
{
	KUNIT_ASSERT_LT(test, index, num_reports);
	KUNIT_EXPECT_EQ(test, reports[index].what, what);
	KUNIT_EXPECT_EQ(test, what == XROCE_REPORT_EVENT ? reports[index].event : reports[index].to,
			to);
	KUNIT_EXPECT_EQ(test, reports[index].cause, cause);
}

static void everything_has_a_name_of_its_own(struct kunit *test)
{
	int i, j;

	for (i = 0; i < XROCE_NUM_CAUSES; i++) {
		KUNIT_ASSERT_NOT_NULL(test, xroce_cause_names[i]);
		for (j = 0; j < i; j++)
			KUNIT_EXPECT_STRNEQ(test, xroce_cause_names[i], xroce_cause_names[j]);
	}
	for (i = 0; i < XROCE_NUM_REASONS; i++)
		KUNIT_EXPECT_NOT_NULL(test, xroce_reason_names[i]);
	for (i = 0; i < XROCE_NUM_COUNTERS; i++) {
		KUNIT_ASSERT_NOT_NULL(test, xroce_counter_names[i].name);
		KUNIT_EXPECT_EQ(test, !strncmp(xroce_counter_names[i].name, "rx_", 3),
				i <= XROCE_LAST_RX_COUNTER);
	}
}

static void both_ends_remember_why_they_failed_until_a_reset(struct kunit *test)
{
	static const struct {
		struct sim_send send;
		enum xroce_cause requester, responder;
	} cases[] = {
		{ { .opcode = IB_WR_SEND, .length = 8, .lkey = 1 }, XROCE_CAUSE_SEND_KEY },
		{ { .opcode = IB_WR_SEND, .length = 9 },
		  XROCE_CAUSE_NAK_INVALID, XROCE_CAUSE_RECV_LENGTH },
		{ { .opcode = IB_WR_RDMA_WRITE, .length = 8, .rkey = 1 },
		  XROCE_CAUSE_NAK_ACCESS, XROCE_CAUSE_REQUEST_KEY },
		{ { .opcode = IB_WR_ATOMIC_FETCH_AND_ADD, .length = 8, .remote = 1 },
		  XROCE_CAUSE_NAK_INVALID, XROCE_CAUSE_REQUEST_SHAPE },
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);

		xroce_sim_post_recv(link->b, 1, 0, 8);
		xroce_sim_post(link, cases[i].send);
		xroce_sim_settle(link);
		xroce_sim_set_state(link->a, IB_QPS_ERR);
		KUNIT_EXPECT_EQ(test, link->a->qp.error, cases[i].requester);
		KUNIT_EXPECT_EQ(test, link->b->qp.error, cases[i].responder);
		xroce_sim_set_state(link->a, IB_QPS_RESET);
		KUNIT_EXPECT_EQ(test, link->a->qp.error, XROCE_CAUSE_NONE);
		xroce_sim_link_destroy(link);
	}
}

static void expect_waits(struct sim_link *link, const char *sender, const char *receiver)
{
	xroce_sim_run(link, 20 * SIM_LATENCY);
	KUNIT_EXPECT_STREQ(link->test, xroce_sq_waits_for(&link->a->qp) ?: "", sender);
	KUNIT_EXPECT_STREQ(link->test, xroce_rq_waits_for(&link->b->qp) ?: "", receiver);
}

static void a_stalled_qp_says_what_it_waits_for(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
	struct sim_send write = { .opcode = IB_WR_RDMA_WRITE, .length = 2 * SIM_MTU };

	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_SEND });
	expect_waits(link, "peer-receive", "receive");
	xroce_sim_post_recv(link->b, 1, 0, 8);
	xroce_sim_settle(link);
	expect_waits(link, "", "");

	link->drop_at = link->sent + 2;
	xroce_sim_post(link, write);
	expect_waits(link, "ack", "rest-of-message");
	xroce_sim_settle(link);

	link->drop_at = link->sent + 1;
	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_RDMA_READ, .length = 8 });
	expect_waits(link, "response", "");
	xroce_sim_settle(link);

	link->impair.refuse = 100;
	xroce_sim_post(link, write);
	expect_waits(link, "link-queue", "");
	link->impair.refuse = 0;
	xroce_sim_settle(link);

	xroce_sim_set_state(link->a, IB_QPS_SQD);
	xroce_sim_post(link, write);
	expect_waits(link, "rts", "");
}

static void a_cut_is_reported_step_by_step(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);

	xroce_sim_arm(link);
	observe(link->a);
	link->cut[1] = true;
	link->cut[2] = true;
	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_RDMA_WRITE });
	xroce_sim_settle(link);

	expect_report(test, 0, XROCE_REPORT_MIGRATION, 2, XROCE_CAUSE_RETRIES);
	expect_report(test, 1, XROCE_REPORT_MIG_STATE, IB_MIG_MIGRATED, XROCE_CAUSE_RETRIES);
	expect_report(test, 2, XROCE_REPORT_EVENT, IB_EVENT_PATH_MIG, XROCE_CAUSE_RETRIES);
	expect_report(test, 3, XROCE_REPORT_STATE, IB_QPS_ERR, XROCE_CAUSE_RETRIES);
	KUNIT_EXPECT_EQ(test, num_reports, 4);
}

static void clear_rules(void *rules)
{
	xroce_inject_rules_clear(rules, &(struct xroce_inject_target){});
}

static struct xroce_inject_rules *make_rules(struct kunit *test)
{
	struct xroce_inject_rules *rules = kunit_kzalloc(test, sizeof(*rules), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, rules);
	xroce_inject_rules_init(rules);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, clear_rules, rules), 0);
	return rules;
}

static int add_rule(struct xroce_inject_rules *rules, struct xroce_inject_rule rule)
{
	struct xroce_inject_rule *copy;
	int err;

	rule.key.action = rule.key.action ?: XROCE_ACTION_DROP;
	rule.share = rule.share ?: XROCE_SHARE_ALL;
	copy = kmemdup(&rule, sizeof(rule), GFP_KERNEL);
	err = copy ? xroce_inject_rules_add(rules, copy) : -ENOMEM;
	if (err)
		kfree(copy);
	return err;
}

/* A bit for each of 64 packets of host 0 that is hit. */
static u64 hits(struct xroce_inject_rules *rules, u8 port, u32 qpn, bool inbound)
{
	struct xroce_flow flow = xroce_sim_flow(inbound, port);
	struct xroce_inject_subject packet = {
		XROCE_PACKET_ACTIONS, { port, qpn }, &flow, inbound,
	};
	u64 pattern = 0;
	u32 delay;
	int i;

	for (i = 0; i < 64; i++)
		if (xroce_inject_pick(rules, &packet, &delay))
			pattern |= BIT_ULL(i);
	return pattern;
}

static void a_rule_hits_the_next_packets_of_its_target_only(struct kunit *test)
{
	struct xroce_inject_rules *rules = make_rules(test);

	add_rule(rules,
		 (struct xroce_inject_rule){ .key.target = { 1, 17 }, .after = 2, .count = 3 });
	KUNIT_EXPECT_EQ(test, hits(rules, 2, 17, false), 0);
	KUNIT_EXPECT_EQ(test, hits(rules, 1, 18, false), 0);
	KUNIT_EXPECT_EQ(test, hits(rules, 1, 17, true), 0);
	KUNIT_EXPECT_EQ(test, hits(rules, 1, 17, false), 0x1c);
}

static void a_seed_repeats_its_share(struct kunit *test)
{
	struct xroce_inject_rule rule = { .share = XROCE_SHARE_ALL / 10, .seed = 5 };
	struct xroce_inject_rules *rules = make_rules(test);
	int i, total = 0;
	u64 first;

	add_rule(rules, rule);
	first = hits(rules, 1, 17, false);
	for (i = 0; i < 100; i++)
		total += hweight64(hits(rules, 1, 17, false));
	KUNIT_EXPECT_TRUE_MSG(test, total > 540 && total < 740, "%d of 6400", total);

	add_rule(rules, rule);
	KUNIT_EXPECT_EQ(test, hits(rules, 1, 17, false), first);
	rule.seed++;
	add_rule(rules, rule);
	KUNIT_EXPECT_NE(test, hits(rules, 1, 17, false), first);
}

static void a_cut_takes_both_directions_of_one_path(struct kunit *test)
{
	struct xroce_inject_rules *rules = make_rules(test);

	add_rule(rules, (struct xroce_inject_rule){
		.key = { { .qpn = 17 }, XROCE_ACTION_CUT }, .after = 4,
		.path = xroce_sim_flow(0, 1),
	});
	KUNIT_EXPECT_EQ(test, hits(rules, 1, 17, true), 0);
	KUNIT_EXPECT_EQ(test, hits(rules, 1, 17, false), ~0xfULL);
	KUNIT_EXPECT_EQ(test, hits(rules, 1, 17, true), U64_MAX);
	KUNIT_EXPECT_EQ(test, hits(rules, 2, 17, false), 0);
}

static void rules_are_limited_but_can_still_be_replaced(struct kunit *test)
{
	struct xroce_inject_rules *rules = make_rules(test);
	struct xroce_inject_rule rule = {};

	while (rule.key.target.qpn++ < XROCE_MAX_INJECT_RULES)
		KUNIT_ASSERT_EQ(test, add_rule(rules, rule), 0);
	KUNIT_EXPECT_EQ(test, add_rule(rules, rule), -ENOSPC);
	rule.key.target.qpn = 1;
	rule.count = 1;
	KUNIT_EXPECT_EQ(test, add_rule(rules, rule), 0);
	KUNIT_EXPECT_EQ(test, hits(rules, 1, 1, false), 1);
	xroce_inject_rules_clear(rules, &(struct xroce_inject_target){ .qpn = 2 });
	KUNIT_EXPECT_EQ(test, hits(rules, 1, 2, false), 0);
	KUNIT_EXPECT_EQ(test, hits(rules, 1, 3, false), U64_MAX);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(everything_has_a_name_of_its_own),
	KUNIT_CASE(both_ends_remember_why_they_failed_until_a_reset),
	KUNIT_CASE(a_stalled_qp_says_what_it_waits_for),
	KUNIT_CASE(a_cut_is_reported_step_by_step),
	KUNIT_CASE(a_rule_hits_the_next_packets_of_its_target_only),
	KUNIT_CASE(a_seed_repeats_its_share),
	KUNIT_CASE(a_cut_takes_both_directions_of_one_path),
	KUNIT_CASE(rules_are_limited_but_can_still_be_replaced),
	{}
};

static struct kunit_suite observe_suite = {
	.name = "xroce_observe",
	.test_cases = cases,
};

kunit_test_suite(observe_suite);
