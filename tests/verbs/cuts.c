// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What armed QPs do when a link or a port goes. */
#include "harness.h"

static const enum ibv_qp_type types[] = { IBV_QPT_RC, IBV_QPT_XRC_SEND, IBV_QPT_UC };

struct pair {
	struct host a, b;
};

static void connect_armed(struct pair *pairs, int count, uint8_t timeout)
{
	for (int i = 0; i < count; i++) {
		pairs[i] = (struct pair){ open_host('a'), open_host('b') };
		create_qps(&pairs[i].a, &pairs[i].b, types[i]);
		connect_qps(&pairs[i].a, &pairs[i].b, timeout);
		arm_hosts(&pairs[i].a, &pairs[i].b, 2);
	}
}

TEST(idle_cut_send)
{
	struct pair pairs[2];

	connect_armed(pairs, 2, ACK_TIMEOUT);
	SILENCE("a1");
	for (int i = 0; i < 2; i++) {
		mixed_round(&pairs[i].a, &pairs[i].b);
		expect_migration(&pairs[i].a, 2);
		expect_migration(&pairs[i].b, 2);
	}
	MEND("a1");
}

/* There is no ACK timeout, so only the loss of the port can make the QPs move. */
static void leave_at_once(const char *cut, const char *mend)
{
	struct pair pairs[3];

	connect_armed(pairs, 3, 0);
	RUN("%s", cut);
	for (int i = 0; i < 3; i++) {
		expect_migration(&pairs[i].a, 2);
		transfer(&pairs[i].a, &pairs[i].b);
		expect_migration(&pairs[i].b, 2);
	}

	RUN("%s && until_true 20 hosts_settled", mend);
	for (int i = 0; i < 3; i++) {
		struct host *a = &pairs[i].a, *b = &pairs[i].b;

		set_migration(a->qp, IBV_MIG_REARM);
		set_migration(b->qp, IBV_MIG_REARM);
		if (types[i] == IBV_QPT_UC)
			transfer(b, a);
		wait_until_armed(a->qp);
		transfer(a, b);
		set_migration(a->qp, IBV_MIG_MIGRATED);
		transfer(a, b);
		expect_migration(b, 1);
	}
}

TEST(a_link_that_goes_down_is_left_at_once)
{
	leave_at_once("ip -netns a link set a1 down", "ip -netns a link set a1 up");
}

TEST(slow_a_port_without_a_carrier_is_left_at_once)
{
	leave_at_once("ip -netns b link set b1 down", "ip -netns b link set b1 up");
}

TEST(slow_a_port_that_is_taken_down_is_left_at_once)
{
	leave_at_once("xroce port xr_a/1 down", "xroce port xr_a/1 up");
}

TEST(slow_a_lost_interface_is_left_at_once_and_its_successor_is_used)
{
	leave_at_once("ip -netns a link delete a1",
		      "make_cable 1; for h in a b; do on $h xroce port xr_$h/1 attach ${h}1; done");
}

TEST(slow_two_dead_paths_fail_in_the_time_that_the_attributes_give)
{
	double expected = 8.0 * ((4096 << 15) + (4096 << ACK_TIMEOUT)) / 1e9;
	struct pair pairs[2];

	connect_armed(pairs, 2, 15);
	SILENCE("a1");
	SILENCE("a2");
	for (int i = 0; i < 2; i++) {
		struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE };
		double start = seconds_now(), taken;

		EQUAL(post_send(&pairs[i].a, &pairs[i].b, wr, 0), 0);
		expect_completion(&pairs[i].a, 0, IBV_WC_RETRY_EXC_ERR);
		taken = seconds_now() - start;
		/* A device may take up to four times a timeout, and never less. */
		CHECK(taken >= expected && taken < 4 * expected);
		expect_migration(&pairs[i].a, 2);
	}
	MEND("a1");
	MEND("a2");
}
