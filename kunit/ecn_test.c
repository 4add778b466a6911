// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Marked packets and CNPs. kunit/congestion_test.c has them on a shared link. */
#include "link.h"

static u64 counted(struct sim_host *host, enum xroce_counter counter)
{
	return xroce_counter_read(&host->hca, 1, counter);
}

static void transfer(struct sim_link *link, enum ib_wr_opcode opcode, u32 packets)
{
	xroce_sim_post(link, (struct sim_send){
		.opcode = opcode, .length = packets * SIM_MTU,
		.offset = SIM_MEMORY / 2, .remote = SIM_MEMORY / 2,
	});
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, 0, IB_WC_SUCCESS);
}

static void expect_smaller_window(struct kunit *test, enum ib_wr_opcode opcode)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
	u32 window;

	xroce_sim_warm_up(link);
	window = link->a->qp.share.window;
	KUNIT_EXPECT_EQ(test, counted(link->b, XROCE_CNPS_SENT), 0);
	link->impair.mark = 100;
	transfer(link, opcode, 20);

	/* One window's marks cause one CNP each way, the end of slow start, and no retry. */
	KUNIT_EXPECT_EQ(test, counted(link->a, XROCE_CNPS_SENT), 1);
	KUNIT_EXPECT_EQ(test, counted(link->b, XROCE_CNPS_SENT), 1);
	KUNIT_EXPECT_EQ(test, link->verdicts[XROCE_RX_CONGESTION], 2);
	KUNIT_EXPECT_EQ(test, counted(link->a, XROCE_ECN_MARKS) + counted(link->b, XROCE_ECN_MARKS),
			link->verdicts[XROCE_RX_ACCEPTED]);
	KUNIT_EXPECT_LE(test, abs((int)link->a->qp.share.window - (int)window / 2), 1);
	KUNIT_EXPECT_EQ(test, link->verdicts[XROCE_RX_DUPLICATE], 0);
}

static void a_marked_write_brings_a_cnp_which_reduces_the_window(struct kunit *test)
{
	expect_smaller_window(test, IB_WR_RDMA_WRITE);
}

static void a_marked_response_reduces_the_readers_window(struct kunit *test)
{
	expect_smaller_window(test, IB_WR_RDMA_READ);
}

static void a_cnp_from_a_stranger_is_refused(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
	struct xroce_header cnp = { .opcode = XROCE_OPCODE_CNP };
	struct xroce_flow flow = xroce_sim_flow(1, 1);

	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, link->a, &cnp, &flow), XROCE_RX_CONGESTION);
	flow.saddr.s6_addr[15]++;
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, link->a, &cnp, &flow), XROCE_RX_WRONG_PATH);
}

static void cnps_make_a_uc_qp_pause_for_longer_and_longer(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_UC, 0);
	u64 start = link->now;
	int i;

	link->impair.mark = 100;
	for (i = 0; i < 20; i++)
		transfer(link, IB_WR_RDMA_WRITE, 1);
	KUNIT_EXPECT_EQ(test, link->a->qp.pause.length, XROCE_MAX_PAUSE);
	KUNIT_EXPECT_GT(test, link->now - start, 10 * XROCE_MAX_PAUSE);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_marked_write_brings_a_cnp_which_reduces_the_window),
	KUNIT_CASE(a_marked_response_reduces_the_readers_window),
	KUNIT_CASE(a_cnp_from_a_stranger_is_refused),
	KUNIT_CASE(cnps_make_a_uc_qp_pause_for_longer_and_longer),
	{}
};

static struct kunit_suite ecn_suite = { .name = "xroce_ecn", .test_cases = cases };
kunit_test_suite(ecn_suite);
