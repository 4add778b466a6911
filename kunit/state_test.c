// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The QP state table, and what each state does with requests and packets. */
#include "link.h"

#define TO(state)	BIT(IB_QPS_##state)

static const struct origin {
	const char *name;
	enum ib_qp_state state;
	u32 allowed;
} origins[] = {
	{ "from RESET", IB_QPS_RESET, TO(RESET) | TO(INIT) },
	{ "from INIT", IB_QPS_INIT, TO(RESET) | TO(INIT) | TO(RTR) | TO(ERR) },
	{ "from RTR", IB_QPS_RTR, TO(RESET) | TO(RTS) | TO(ERR) },
	{ "from RTS", IB_QPS_RTS, TO(RESET) | TO(RTS) | TO(SQD) | TO(ERR) },
	{ "from SQD", IB_QPS_SQD, TO(RESET) | TO(RTS) | TO(SQD) | TO(ERR) },
	{ "from ERR", IB_QPS_ERR, TO(RESET) | TO(ERR) },
};

KUNIT_ARRAY_PARAM_DESC(origin, origins, name);

static void go_to(struct sim_host *host, enum ib_qp_state state)
{
	xroce_sim_set_state(host, IB_QPS_RESET);
	xroce_sim_raise(host, xroce_sim_attr(host, 5), min_t(int, state, IB_QPS_RTS));
	if (state > IB_QPS_RTS)
		xroce_sim_set_state(host, state);
}

static void expect_refused(struct sim_host *host, const struct ib_qp_attr *attr, int mask, int err)
{
	size_t size = sizeof(host->qp);
	struct kunit *test = host->test;
	void *before = kunit_kmalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, before);
	memcpy(before, &host->qp, size);
	KUNIT_EXPECT_EQ_MSG(test, xroce_sim_modify(host, attr, mask), err, "to %d, mask %#x",
			    attr->qp_state, mask);
	KUNIT_EXPECT_EQ(test, memcmp(before, &host->qp, size), 0);
}

static void only_the_tables_transitions_are_allowed(struct kunit *test)
{
	static const enum ib_qp_type types[] = { IB_QPT_RC, IB_QPT_XRC_INI, IB_QPT_XRC_TGT };
	const struct origin *origin = test->param_value;
	int i, to;

	for (i = 0; i < ARRAY_SIZE(types); i++) {
		struct sim_host *host = xroce_sim_host(test, 0, types[i], false);
		struct ib_qp_attr attr = xroce_sim_attr(host, 5);

		for (to = IB_QPS_RESET; to <= IB_QPS_ERR + 1; to++) {
			int mask = to > origin->state ? xroce_sim_mask(host, to) : IB_QP_STATE;

			attr.qp_state = to;
			go_to(host, origin->state);
			if (origin->allowed & BIT(attr.qp_state)) {
				KUNIT_EXPECT_EQ(test, xroce_sim_modify(host, &attr, mask), 0);
				KUNIT_EXPECT_EQ(test, host->qp.state, attr.qp_state);
			} else {
				expect_refused(host, &attr, mask, -EINVAL);
			}
		}
	}
}

static void each_required_attribute_is_required(struct kunit *test)
{
	struct sim_host *host = xroce_sim_host(test, 0, IB_QPT_RC, false);
	struct ib_qp_attr attr = xroce_sim_attr(host, 5);
	unsigned long mask;
	int bit;

	for (attr.qp_state = IB_QPS_INIT; attr.qp_state <= IB_QPS_RTS; attr.qp_state++) {
		mask = xroce_sim_mask(host, attr.qp_state);
		for_each_set_bit(bit, &mask, BITS_PER_TYPE(int))
			expect_refused(host, &attr, mask & ~BIT(bit), -EINVAL);
		expect_refused(host, &attr, mask | IB_QP_QKEY, -EINVAL);
		KUNIT_ASSERT_EQ(test, xroce_sim_modify(host, &attr, mask), 0);
	}
}

/* Takes the QP to just below @state, and returns attributes that would take it there. */
static struct ib_qp_attr next_step(struct sim_host *host, enum ib_qp_state state)
{
	struct ib_qp_attr attr = xroce_sim_attr(host, 5);

	go_to(host, state - 1);
	attr.qp_state = state;
	return attr;
}

#define EXPECT_BAD(state, extra, field, value) do {					\
	struct ib_qp_attr attr = next_step(host, IB_QPS_##state);			\
											\
	attr.field = (value);								\
	expect_refused(host, &attr, xroce_sim_mask(host, attr.qp_state) | (extra), -EINVAL); \
} while (0)

static void a_bad_value_changes_nothing(struct kunit *test)
{
	struct sim_host *host = xroce_sim_host(test, 0, IB_QPT_RC, false);

	EXPECT_BAD(INIT, 0, pkey_index, 1);
	EXPECT_BAD(INIT, 0, qp_access_flags, BIT(15));
	EXPECT_BAD(RTR, 0, path_mtu, 0);
	EXPECT_BAD(RTR, 0, path_mtu, 6);
	EXPECT_BAD(RTR, 0, dest_qp_num, 0x1000000);
	EXPECT_BAD(RTR, 0, ah_attr.port_num, 2);
	EXPECT_BAD(RTR, 0, max_dest_rd_atomic, XROCE_RD_ATOMIC_CEILING + 1);
	EXPECT_BAD(RTR, 0, min_rnr_timer, 32);
	EXPECT_BAD(RTR, IB_QP_ALT_PATH, alt_timeout, 32);
	EXPECT_BAD(RTR, IB_QP_ALT_PATH, alt_pkey_index, 1);
	EXPECT_BAD(RTS, 0, timeout, 32);
	EXPECT_BAD(RTS, 0, retry_cnt, 8);
	EXPECT_BAD(RTS, 0, rnr_retry, 8);
	EXPECT_BAD(RTS, 0, max_rd_atomic, XROCE_RD_ATOMIC_CEILING + 1);
	EXPECT_BAD(RTS, IB_QP_CUR_STATE, cur_qp_state, IB_QPS_RTS);
	EXPECT_BAD(RTS, IB_QP_PATH_MIG_STATE, path_mig_state, IB_MIG_REARM);
	EXPECT_BAD(RTS, IB_QP_PATH_MIG_STATE | IB_QP_ALT_PATH, path_mig_state, 3);
}

static void a_query_shows_what_was_set_and_the_current_psns(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0xffffff);
	struct xroce_flow flow = xroce_sim_flow(0, 1);
	struct ib_qp_attr attr;

	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_RDMA_WRITE, .length = 600 });
	xroce_sim_settle(link);
	memset(&attr, 0xff, sizeof(attr));
	xroce_qp_query(&link->a->qp, &attr);
	KUNIT_EXPECT_EQ(test, attr.qp_state, IB_QPS_RTS);
	KUNIT_EXPECT_EQ(test, attr.sq_psn, 2);
	KUNIT_EXPECT_EQ(test, attr.rq_psn, 0xffffff);
	KUNIT_EXPECT_EQ(test, attr.dest_qp_num, 101);
	KUNIT_EXPECT_EQ(test, attr.timeout, 10);
	KUNIT_EXPECT_EQ(test, attr.cap.max_inline_data, SIM_INLINE);
	KUNIT_EXPECT_MEMEQ(test, &attr.ah_attr.grh.dgid, &flow.daddr, sizeof(flow.daddr));
	KUNIT_EXPECT_EQ(test, attr.alt_ah_attr.ah_flags, 0);
	xroce_qp_query(&link->b->qp, &attr);
	KUNIT_EXPECT_EQ(test, attr.rq_psn, 2);
}

static void packets_count_only_from_rtr_on(struct kunit *test)
{
	struct xroce_header hdr = { .opcode = IB_OPCODE_RC_RDMA_WRITE_ONLY, .psn = 5 };
	struct sim_link *link = xroce_sim_link(test, IB_QPT_RC, false);
	struct sim_host *b = link->b;

	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, b, &hdr, NULL), XROCE_RX_BAD_STATE);
	go_to(b, IB_QPS_INIT);
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, b, &hdr, NULL), XROCE_RX_BAD_STATE);
	go_to(b, IB_QPS_RTR);
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, b, &hdr, NULL), XROCE_RX_ACCEPTED);
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, b, &hdr, NULL), XROCE_RX_DUPLICATE);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(b, IB_EVENT_COMM_EST), 1);
	go_to(b, IB_QPS_ERR);
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, b, &hdr, NULL), XROCE_RX_BAD_STATE);
}

static void the_error_state_flushes_old_and_new_requests_in_order(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
	struct sim_host *a = link->a;
	int i;

	link->cut[1] = true;
	for (i = 0; i < 50; i++) {
		if (i == 40) {
			xroce_sim_run(link, SIM_LATENCY);
			xroce_sim_set_state(a, IB_QPS_ERR);
			xroce_sim_settle(link);
		}
		xroce_sim_post(link, (struct sim_send){ i, IB_WR_RDMA_READ, .unsignaled = i & 1 });
		xroce_sim_post_recv(a, i, 0, 8);
	}
	xroce_sim_settle(link);

	for (i = 0; i < 50; i++) {
		KUNIT_EXPECT_EQ(test, IB_WC_RDMA_READ,
				xroce_sim_expect(a, &a->send_cq, i, IB_WC_WR_FLUSH_ERR).opcode);
		xroce_sim_expect(a, &a->recv_cq, i, IB_WC_WR_FLUSH_ERR);
	}
	KUNIT_EXPECT_TRUE(test, xroce_sim_empty(&a->send_cq) && xroce_sim_empty(&a->recv_cq));
}

static void a_reset_forgets_requests_and_the_qp_works_again(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);

	xroce_sim_post(link, (struct sim_send){ .id = 1, .opcode = IB_WR_SEND });
	xroce_sim_post_recv(link->a, 1, 0, 8);
	xroce_sim_run(link, NSEC_PER_MSEC);
	go_to(link->a, IB_QPS_RTS);
	go_to(link->b, IB_QPS_RTS);
	xroce_sim_settle(link);

	xroce_sim_post_recv(link->b, 2, 0, 8);
	xroce_sim_post(link, (struct sim_send){ .id = 2, .opcode = IB_WR_SEND });
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, 2, IB_WC_SUCCESS);
	xroce_sim_set_state(link->a, IB_QPS_ERR);
	xroce_sim_settle(link);
	KUNIT_EXPECT_TRUE(test, xroce_sim_empty(&link->a->recv_cq));
}

static void sqd_finishes_what_has_begun_and_starts_nothing(struct kunit *test)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_SQD, .en_sqd_async_notify = 1 };
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
	struct sim_host *a = link->a;

	xroce_sim_post(link, (struct sim_send){ .id = 1, .opcode = IB_WR_RDMA_WRITE });
	xroce_sim_run(link, 1);
	KUNIT_ASSERT_EQ(test, xroce_sim_modify(a, &attr, IB_QP_STATE | IB_QP_EN_SQD_ASYNC_NOTIFY),
			0);
	xroce_sim_post(link, (struct sim_send){ .id = 2, .opcode = IB_WR_RDMA_WRITE });
	xroce_sim_run(link, 1);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(a, IB_EVENT_SQ_DRAINED), 0);
	expect_refused(a, &attr, IB_QP_STATE | IB_QP_TIMEOUT, -EBUSY);

	xroce_sim_settle(link);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(a, IB_EVENT_SQ_DRAINED), 1);
	xroce_sim_expect(a, &a->send_cq, 1, IB_WC_SUCCESS);
	KUNIT_EXPECT_TRUE(test, xroce_sim_empty(&a->send_cq));
	xroce_sim_set_state(a, IB_QPS_RTS);
	xroce_sim_settle(link);
	xroce_sim_expect(a, &a->send_cq, 2, IB_WC_SUCCESS);
}

static void an_srq_reports_its_limit_and_its_last_wqe_once(struct kunit *test)
{
	struct sim_link *link = xroce_sim_link(test, IB_QPT_RC, true);
	struct sim_host *b = link->b;
	int i;

	go_to(link->a, IB_QPS_RTS);
	go_to(b, IB_QPS_RTS);
	for (i = 0; i < 5; i++)
		xroce_sim_post_recv(b, i, 0, 8);
	b->srq->srq->limit = 3;
	for (i = 0; i < 4; i++) {
		xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_SEND });
		xroce_sim_settle(link);
		xroce_sim_expect(b, &b->recv_cq, i, IB_WC_SUCCESS);
		KUNIT_EXPECT_EQ(test, xroce_sim_events(b, IB_EVENT_SRQ_LIMIT_REACHED), i >= 2);
	}

	for (i = 0; i < 2; i++) {
		xroce_sim_set_state(b, IB_QPS_ERR);
		xroce_sim_settle(link);
	}
	KUNIT_EXPECT_EQ(test, xroce_sim_events(b, IB_EVENT_QP_LAST_WQE_REACHED), 1);
	KUNIT_EXPECT_TRUE(test, xroce_sim_empty(&b->recv_cq));
}

static void a_cq_that_overruns_takes_its_qp_with_it(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
	struct xroce_ring *small = xroce_ring_alloc(8, link->a->send_cq.ring.stride);
	int i;

	KUNIT_ASSERT_NOT_NULL(test, small);
	KUNIT_EXPECT_EQ(test, xroce_cq_resize(&link->a->send_cq, small), 0);
	xroce_ring_free(small);
	for (i = 0; i < 8 + 2; i++) {
		KUNIT_ASSERT_EQ(test, link->a->qp.state, i > 8 ? IB_QPS_ERR : IB_QPS_RTS);
		xroce_sim_post(link, (struct sim_send){ .id = i, .opcode = IB_WR_RDMA_WRITE });
		xroce_sim_settle(link);
	}
	KUNIT_EXPECT_EQ(test, xroce_sim_events(link->a, IB_EVENT_CQ_ERR), 1);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(link->a, IB_EVENT_QP_FATAL), 1);
	xroce_sim_expect(link->a, &link->a->send_cq, 0, IB_WC_SUCCESS);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(only_the_tables_transitions_are_allowed, origin_gen_params),
	KUNIT_CASE(each_required_attribute_is_required),
	KUNIT_CASE(a_bad_value_changes_nothing),
	KUNIT_CASE(a_query_shows_what_was_set_and_the_current_psns),
	KUNIT_CASE(packets_count_only_from_rtr_on),
	KUNIT_CASE(the_error_state_flushes_old_and_new_requests_in_order),
	KUNIT_CASE(a_reset_forgets_requests_and_the_qp_works_again),
	KUNIT_CASE(sqd_finishes_what_has_begun_and_starts_nothing),
	KUNIT_CASE(an_srq_reports_its_limit_and_its_last_wqe_once),
	KUNIT_CASE(a_cq_that_overruns_takes_its_qp_with_it),
	{}
};

static struct kunit_suite state_suite = { .name = "xroce_state", .test_cases = cases };
kunit_test_suite(state_suite);
