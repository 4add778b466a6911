// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a program sees of `xroce inject`. */
#include <errno.h>
#include <unistd.h>

#include "harness.h"
#include "xrocedv.h"

#define PATIENT	20	/* an ACK timeout of four seconds, so that nothing is repeated by chance */

static void connect_locally(struct host *a, struct host *b, uint8_t timeout)
{
	*a = open_host('a');
	*b = open_host('a');
	create_qps(a, b, IBV_QPT_RC);
	connect_qps(a, b, timeout);
}

static const char *name_of(const struct host *host)
{
	return host->context->device->name;
}

/* The counter at @witness must grow by one. */
static void hit_once(struct host *a, struct host *b, const struct host *at, const char *rule,
		     const struct host *witness, const char *counter)
{
	long long before = read_counter(witness, 1, counter);

	XROCE("inject %s qp 0x%x %s count 1", name_of(at), at->qp->qp_num, rule);
	transfer(a, b);
	EQUAL(read_counter(witness, 1, counter) - before, 1);
}

static void hit_in_every_way(struct host *a, struct host *b)
{
	long long before = COUNTED(a, "injected_faults") + COUNTED(b, "injected_faults");
	bool local = a->context->device == b->context->device;

	hit_once(a, b, a, "duplicate", b, "hw_counters/rx_duplicate");
	hit_once(a, b, b, "duplicate in", b, "hw_counters/rx_duplicate");
	hit_once(a, b, a, "drop", a, "hw_counters/tx_injected_drop");
	hit_once(a, b, b, "drop in", b, "hw_counters/rx_injected_drop");
	hit_once(a, b, a, "corrupt", b, "hw_counters/rx_bad_icrc");
	hit_once(a, b, b, "corrupt in", b, "counters/port_rcv_errors");
	hit_once(a, b, a, "mark", a, "hw_counters/rx_congestion");
	hit_once(a, b, b, "mark in", b, "hw_counters/cnps_sent");
	hit_once(a, b, b, "rnr", a, "hw_counters/rnr_retries");
	EQUAL(COUNTED(a, "injected_faults") + COUNTED(b, "injected_faults") - before,
	      local ? 18 : 9);
}

static void delay_both_ways(struct host *a, struct host *b)
{
	double start;

	XROCE("inject %s qp %u delay 150ms", name_of(a), a->qp->qp_num);
	XROCE("inject %s qp %u delay 0.15s in", name_of(a), a->qp->qp_num);
	start = seconds_now();
	transfer(a, b);
	CHECK(seconds_now() - start >= 0.3);
}

TEST(packets_are_dropped_repeated_damaged_and_delayed_on_demand)
{
	struct host a = open_host('a'), b = open_host('b');
	const char *rules;

	create_qps(&a, &b, IBV_QPT_RC);
	connect_qps(&a, &b, PATIENT);
	hit_in_every_way(&a, &b);
	delay_both_ways(&a, &b);

	rules = XROCE("status xr_b");
	MATCHES(rules, "! injected: xr_b qp %u rnr count 1  # hits 1, spent", b.qp->qp_num);
	/* They go with their QP. */
	EQUAL(ibv_destroy_qp(b.qp), 0);
	rules = XROCE("inject show");
	MATCHES(rules, "^xr_a qp %u delay 150000us in  # hits [1-9]", a.qp->qp_num);
	LACKS(rules, "xr_b");
}

TEST(slow_rules_hit_local_packets_too)
{
	struct host a, b;

	connect_locally(&a, &b, PATIENT);
	hit_in_every_way(&a, &b);
	delay_both_ways(&a, &b);
}

TEST(slow_a_stream_survives_a_share_of_every_action_on_a_port)
{
	static const char * const rules[] = { "drop", "duplicate", "corrupt", "delay 3ms" };
	struct host a, b;
	const char *list;

	connect_hosts(&a, &b, IBV_QPT_XRC_SEND);
	for (int i = 0; i < 8; i++)
		XROCE("inject xr_a/1 %s %s share 3%% seed %d", rules[i / 2],
		      i % 2 ? "in" : "out", i);
	XROCE("inject xr_b/1 rnr share 20%%");
	for (int round = 0; round < 4; round++)
		mixed_round(&a, &b);
	list = XROCE("inject show");
	LACKS(list, "hits 0");
	XROCE("inject clear");
	EQUAL(*XROCE("inject show"), 0);
}

TEST(slow_clearing_releases_what_is_delayed)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE };
	struct host a = open_host('a'), b = open_host('b');
	double start = seconds_now();

	create_qps(&a, &b, IBV_QPT_RC);
	connect_qps(&a, &b, 0);
	XROCE("inject xr_a/1 delay 60s");
	EQUAL(post_send(&a, &b, wr, 0), 0);
	MATCHES(XROCE("inject show xr_a"), "hits 1$");
	XROCE("inject xr_a clear");
	expect_completion(&a, 0, IBV_WC_SUCCESS);
	CHECK(seconds_now() - start < 50);
}

TEST(a_cut_after_some_packets_moves_only_its_own_qp)
{
	struct host a, b, c, d;

	connect_hosts(&a, &b, IBV_QPT_RC);
	c = a;
	d = b;
	create_qps(&c, &d, IBV_QPT_RC);
	connect_qps(&c, &d, ACK_TIMEOUT);
	arm_hosts(&a, &b, 2);
	XROCE("wait xr_a/1 %u armed", a.qp->qp_num);

	XROCE("inject xr_a qp %u cut after 2", a.qp->qp_num);
	transfer(&a, &b);
	expect_migration(&a, 2);
	expect_migration(&b, 2);
	transfer(&c, &d);
	transfer(&b, &a);
	MATCHES(XROCE("-j inject show"), "\"action\":\"cut\".*\"passed\":2,\"hits\":[1-9]");
}

TEST(slow_a_cut_port_and_endless_rnr_end_in_their_errors)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND };
	struct host a = open_host('a'), b = open_host('b');
	struct ibv_qp_attr attr;

	create_qps(&a, &b, IBV_QPT_RC);
	attr = connection_attr(path_between(&a, &b, 1), b.qp->qp_num, PATIENT);
	attr.rnr_retry = 3;
	for (int state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++)
		advance_qp(a.qp, &attr, state, 0);
	connect_qp(b.qp, path_between(&b, &a, 1), a.qp->qp_num, PATIENT);
	EQUAL(post_recv(&b, 0, sge_at(&b, 0, 1)), 0);
	XROCE("inject xr_b/1 rnr");
	EQUAL(post_send(&a, &b, wr, 0), 0);
	expect_completion(&a, 0, IBV_WC_RNR_RETRY_EXC_ERR);
	MATCHES(XROCE("inject show"), "hits 4$");

	XROCE("inject clear xr_b/1");
	XROCE("inject xr_b/1 cut");
	reconnect_qps(&a, &b);
	EQUAL(post_send(&a, &b, wr, 0), 0);
	expect_completion(&a, 0, IBV_WC_RETRY_EXC_ERR);
	XROCE("inject clear");
	reconnect_qps(&a, &b);
	transfer(&a, &b);
}

/* Leaves a send waiting at @a, for a receive that @b does not have, and a receive at @a. */
static void leave_work(struct host *a, struct host *b)
{
	EQUAL(post_recv(a, 8, sge_at(a, 0, 1)), 0);
	EQUAL(post_send(a, b, (struct ibv_send_wr){ .wr_id = 7, .opcode = IBV_WR_SEND }, 0), 0);
}

static void fail_a_qp(struct host *a, struct host *b)
{
	leave_work(a, b);
	XROCE("inject xr_a/1 lqpn %u fail", a->qp->qp_num);
	expect_qp_event(a, IBV_EVENT_QP_FATAL);
	expect_completion(a, 7, IBV_WC_WR_FLUSH_ERR);
	expect_completion(a, 8, IBV_WC_WR_FLUSH_ERR);
	reconnect_qps(a, b);
	transfer(a, b);
}

static void fail_an_srq(struct host *a, struct host *b)
{
	uint32_t srqn;

	use_plain_srq(a);
	reconnect_qps(a, b);
	leave_work(a, b);
	EQUAL(xrocedv_get_srqn(a->srq, &srqn), 0);
	XROCE("inject xr_a srq %u fail", srqn);
	CHECK(expect_event(a, IBV_EVENT_SRQ_ERR).element.srq == a->srq);
	expect_qp_event(a, IBV_EVENT_QP_FATAL);
	expect_qp_event(a, IBV_EVENT_QP_LAST_WQE_REACHED);
	expect_completion(a, 7, IBV_WC_WR_FLUSH_ERR);
}

/* The QP's other CQ gets its flushes. */
static void fail_a_cq(struct host *a, struct host *b)
{
	struct ibv_cq *cq = ibv_create_cq(a->context, 4, NULL, NULL, 0);
	struct ibv_qp_init_attr init = {
		.send_cq = a->cq, .recv_cq = cq, .cap = { 4, 4, 1, 1, 0 }, .qp_type = IBV_QPT_RC,
	};
	struct ibv_wc wc;
	uint32_t cqn;

	a->srq = NULL;
	a->qp = ibv_create_qp(a->pd, &init);
	reconnect_qps(a, b);
	leave_work(a, b);
	EQUAL(xrocedv_get_cqn(cq, &cqn), 0);
	XROCE("inject xr_a cq %u fail", cqn);
	CHECK(expect_event(a, IBV_EVENT_CQ_ERR).element.cq == cq);
	expect_qp_event(a, IBV_EVENT_QP_FATAL);
	expect_completion(a, 7, IBV_WC_WR_FLUSH_ERR);
	EQUAL(ibv_poll_cq(cq, 1, &wc), -EOVERFLOW);
}

TEST(a_qp_an_srq_and_a_cq_fail_with_their_events_and_flushes)
{
	const char *status;
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	fail_a_qp(&a, &b);
	fail_an_srq(&a, &b);
	fail_a_cq(&a, &b);
	expect_no_event(&a);

	status = XROCE("status xr_a pid %d", getpid());
	MATCHES(status, "srq [0-9]+ .*\n *! failed with injected");
	MATCHES(status, "cq [0-9]+ .*\n *! failed with injected");
	MATCHES(status, "! failed with srq-failed");
	MATCHES(status, "! failed with cq-failed");
}

TEST(slow_a_failed_xrc_srq_fails_the_connections_that_name_it)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND };
	struct host a, b;
	uint32_t cqn;

	connect_hosts(&a, &b, IBV_QPT_XRC_SEND);
	EQUAL(xrocedv_get_cqn(b.cq, &cqn), 0);
	XROCE("inject xr_b cq %u fail", cqn);
	expect_event(&b, IBV_EVENT_CQ_ERR);
	CHECK(expect_event(&b, IBV_EVENT_SRQ_ERR).element.srq == b.srq);
	expect_no_event(&b);

	EQUAL(post_send(&a, &b, wr, 0), 0);
	expect_completion(&a, 0, IBV_WC_REM_OP_ERR);
	expect_qp_event(&b, IBV_EVENT_QP_FATAL);
}

TEST(a_device_fails_and_comes_back)
{
	struct ibv_qp_attr init = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	leave_work(&a, &b);
	XROCE("inject xr_a fail");
	CHECK(readable(a.context->async_fd, 0));
	expect_event(&a, IBV_EVENT_DEVICE_FATAL);
	expect_event(&a, IBV_EVENT_PORT_ERR);
	expect_event(&a, IBV_EVENT_PORT_ERR);
	expect_completion(&a, 7, IBV_WC_WR_FLUSH_ERR);
	expect_completion(&a, 8, IBV_WC_WR_FLUSH_ERR);
	FAILS(ibv_alloc_pd(a.context), EIO);
	FAILS(ibv_create_cq(a.context, 1, NULL, NULL, 0), EIO);
	FAILS(ibv_reg_mr(a.pd, a.memory, 1, 0), EIO);
	set_state(a.qp, IBV_QPS_RESET);
	EQUAL(ibv_modify_qp(a.qp, &init, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
					 IBV_QP_ACCESS_FLAGS), EIO);

	XROCE("inject clear");
	expect_event(&a, IBV_EVENT_PORT_ACTIVE);
	reconnect_qps(&a, &b);
	transfer(&a, &b);
	expect_no_event(&a);
}
