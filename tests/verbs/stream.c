// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Checked data on reliable connections. tests/netem.sh runs it over bad cables too. */
#include "harness.h"

static void stream(enum ibv_qp_type type)
{
	struct host a, b;

	connect_hosts(&a, &b, type);
	for (int round = 0; round < 4; round++)
		mixed_round(&a, &b);
}

TEST(rc_stream)
{
	stream(IBV_QPT_RC);
}

TEST(xrc_stream)
{
	stream(IBV_QPT_XRC_SEND);
}

TEST(slow_a_message_of_megabytes_goes_there_and_back)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE, .num_sge = 1 };
	uint32_t length = MEMORY / 2 - 3;
	struct ibv_sge sge;
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	for (uint32_t i = 0; i < length; i++)
		a.memory[i] = i % 251;
	wr.sg_list = &sge;
	sge = sge_at(&a, 0, length);
	EQUAL(post_send(&a, &b, wr, 1), 0);
	wr.opcode = IBV_WR_RDMA_READ;
	sge = sge_at(&a, MEMORY / 2, length);
	EQUAL(post_send(&a, &b, wr, 1), 0);

	expect_completion(&a, 0, IBV_WC_SUCCESS);
	EQUAL(expect_completion(&a, 0, IBV_WC_SUCCESS).byte_len, length);
	CHECK(!memcmp(b.memory + 1, a.memory, length));
	CHECK(!memcmp(a.memory + MEMORY / 2, a.memory, length));
}
