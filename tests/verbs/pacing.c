// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* CQ moderation, and a QP's rate limit. */
#include <errno.h>

#include "harness.h"

static int moderate(struct ibv_cq *cq, uint16_t count, uint16_t period)
{
	return ibv_modify_cq(cq, &(struct ibv_modify_cq_attr){
		IBV_CQ_ATTR_MODERATE, { count, period },
	});
}

/* Returns the seconds from the post of so many empty writes to the event for them. */
static double time_event(struct host *a, struct host *b, int count)
{
	double start = seconds_now();
	struct ibv_cq *cq;
	void *context;

	EQUAL(ibv_req_notify_cq(a->cq, 0), 0);
	for (int i = 0; i < count; i++)
		EQUAL(post_send(a, b, (struct ibv_send_wr){ .opcode = IBV_WR_RDMA_WRITE }, 0), 0);
	EQUAL(ibv_get_cq_event(a->channel, &cq, &context), 0);
	start = seconds_now() - start;
	ibv_ack_cq_events(cq, 1);
	while (count--)
		expect_completion(a, 0, IBV_WC_SUCCESS);
	return start;
}

TEST(a_moderated_event_waits_for_its_count_or_its_period)
{
	struct host a = open_host('a'), b = open_host('a');
	bool early = false;

	create_qps(&a, &b, IBV_QPT_RC);
	connect_qps(&a, &b, ACK_TIMEOUT);
	EQUAL(moderate(a.cq, 2, 4096), EINVAL);
	EQUAL(moderate(a.cq, 2, 4095), 0);
	MATCHES(XROCE("status xr_a"), "moderated to 2 or 4095 us");
	for (int i = 0; i < 10; i++)
		CHECK(time_event(&a, &b, 1) >= 0.004095);
	for (int i = 0; i < 500 && !early; i++)
		early = time_event(&a, &b, 2) < 0.004095;
	CHECK(early);
	EQUAL(moderate(a.cq, 0, 0), 0);
	LACKS(XROCE("status xr_a"), "moderated");
}

static int limit_rate(struct ibv_qp *qp, uint32_t kbps)
{
	return ibv_modify_qp_rate_limit(qp, &(struct ibv_qp_rate_limit_attr){ .rate_limit = kbps });
}

/* The message takes longer than all of the QP's retries would. */
static void send_slowly(enum ibv_qp_type type)
{
	struct host a = open_host('a'), b = open_host('b');
	struct ibv_sge sge = sge_at(&a, 0, 125000);
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND, .sg_list = &sge, .num_sge = 1 };
	double seconds;

	create_qps(&a, &b, type);
	EQUAL(limit_rate(a.qp, 1000), EINVAL);
	connect_qps(&a, &b, ACK_TIMEOUT);
	EQUAL(limit_rate(a.qp, 1000), 0);
	MATCHES(XROCE("status xr_a"), "at most 1000 kbit/s");
	EQUAL(post_recv(&b, 1, sge_at(&b, 0, sge.length)), 0);
	seconds = seconds_now();
	EQUAL(post_send(&a, &b, wr, 0), 0);
	expect_completion(&b, 1, IBV_WC_SUCCESS);
	seconds = seconds_now() - seconds;
	CHECK(seconds > 0.98 && seconds < 2);
	expect_completion(&a, 0, IBV_WC_SUCCESS);
	EQUAL(limit_rate(a.qp, 0), 0);
	LACKS(XROCE("status xr_a"), "kbit/s");
	EQUAL(ibv_destroy_qp(a.qp), 0);
}

TEST(slow_a_rate_limit_paces_a_qp)
{
	send_slowly(IBV_QPT_RC);
	send_slowly(IBV_QPT_UC);
}
