// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The largest of everything, and what happens past it. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

static struct ibv_qp *try_qp(struct host *host, struct ibv_qp_cap cap)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = host->cq, .recv_cq = host->cq, .cap = cap, .qp_type = IBV_QPT_RC,
	};

	return ibv_create_qp(host->pd, &attr);
}

TEST(past_a_limit_there_is_an_error_and_no_log_line)
{
	struct host a = open_host('a');
	int logged = log_length();
	struct ibv_device_attr attr;
	union ibv_gid group = { .raw = { 0xff, 0x0e } };
	struct ibv_srq_init_attr srq = { .attr = { 32769, 1, 0 } };

	CHECK(logged >= 0);
	FAILS(try_qp(&a, (struct ibv_qp_cap){ 32769, 1, 1, 1, 0 }), EINVAL);
	FAILS(try_qp(&a, (struct ibv_qp_cap){ 1, 32769, 1, 1, 0 }), EINVAL);
	FAILS(try_qp(&a, (struct ibv_qp_cap){ 1, 1, 33, 1, 0 }), EINVAL);
	FAILS(try_qp(&a, (struct ibv_qp_cap){ 1, 1, 1, 33, 0 }), EINVAL);
	FAILS(try_qp(&a, (struct ibv_qp_cap){ 1, 1, 1, 1, 513 }), EINVAL);
	FAILS(try_qp(&a, (struct ibv_qp_cap){ -1, -1, -1, -1, -1 }), EINVAL);
	FAILS(ibv_create_cq(a.context, MIB + 1, NULL, NULL, 0), EINVAL);
	FAILS(ibv_create_srq(a.pd, &srq), EINVAL);

	EQUAL(ibv_query_device(a.context, &attr), 0);
	CHECK(attr.vendor_id && attr.vendor_id != 0xffffff);
	for (int i = 0; i <= attr.max_mcast_qp_attach; i++)
		EQUAL(ibv_attach_mcast(create_qp(a.pd, a.cq, NULL, IBV_QPT_UD), &group, 0),
		      i < attr.max_mcast_qp_attach ? 0 : ENOMEM);
	EQUAL(log_length(), logged);
}

STEP(the_largest_queues_can_be_filled)
{
	struct ibv_qp_cap cap = { 32768, 32768, 32, 32, 512 };
	struct host a = open_host('a'), b = open_host('b');
	struct ibv_recv_wr *bad, recv = { .num_sge = 32 };
	struct ibv_send_wr send = {
		.opcode = IBV_WR_SEND, .num_sge = 32, .send_flags = IBV_SEND_INLINE,
	};
	struct ibv_sge from[32], to[32];

	a.cq = ibv_create_cq(a.context, MIB, NULL, NULL, 0);
	b.cq = ibv_create_cq(b.context, MIB, NULL, NULL, 0);
	CHECK(a.cq && b.cq);
	a.qp = try_qp(&a, cap);
	b.qp = try_qp(&b, cap);
	CHECK(a.qp && b.qp);
	connect_qps(&a, &b, ACK_TIMEOUT + 4);
	for (int i = 0; i < 32; i++) {
		from[i] = sge_at(&a, 16 * (31 - i), 16);
		to[i] = sge_at(&b, 16 * (31 - i), 16);
	}
	for (int i = 0; i < 512; i++)
		a.memory[i] = random();
	send.sg_list = from;
	recv.sg_list = to;

	for (recv.wr_id = 0; recv.wr_id <= 32768; recv.wr_id++)
		EQUAL(ibv_post_recv(b.qp, &recv, &bad), recv.wr_id < 32768 ? 0 : ENOMEM);
	set_state(a.qp, IBV_QPS_SQD);
	for (send.wr_id = 0; send.wr_id <= 32768; send.wr_id++)
		EQUAL(post_send(&a, &b, send, 0), send.wr_id < 32768 ? 0 : ENOMEM);
	set_state(a.qp, IBV_QPS_RTS);
	for (int id = 0; id < 32768; id++) {
		expect_completion(&a, id, IBV_WC_SUCCESS);
		EQUAL(expect_completion(&b, id, IBV_WC_SUCCESS).byte_len, 512);
	}
	CHECK(!memcmp(a.memory, b.memory, 512));
}

/* A process has too few mappings for them all. */
static void hold_16384_qps(int parent, int unused)
{
	struct host a = open_host('a');

	(void)unused;
	for (int i = 0; i < 16384; i++)
		CHECK(try_qp(&a, (struct ibv_qp_cap){ 1, 1, 1, 1, 0 }));
	tell(parent, 0);
	hear(parent);
}

STEP(a_device_has_more_than_65536_qps)
{
	struct host a, b;
	pid_t pids[4];

	for (int i = 0; i < 4; i++)
		hear(spawn(hold_16384_qps, 0, &pids[i]));
	connect_hosts(&a, &b, IBV_QPT_RC);
	transfer(&a, &b);
	for (int i = 0; i < 4; i++)
		CHECK(!kill(pids[i], SIGKILL) && waitpid(pids[i], NULL, 0) == pids[i]);
}

#define LONGEST	(2048U * MIB)

STEP(a_message_has_two_gib)
{
	struct host a = open_host('a'), b = open_host('b');
	struct ibv_send_wr wr = { .num_sge = 1 };
	struct ibv_sge sge;

	a.mr = register_pieces(&a);
	b.mr = register_pieces(&b);
	CHECK(a.mr && b.mr);
	create_qps(&a, &b, IBV_QPT_RC);
	connect_qps(&a, &b, ACK_TIMEOUT + 4);
	sge = sge_at(&a, 0, LONGEST);
	wr.sg_list = &sge;
	for (uint32_t i = 0; i < PIECE / 4; i++)
		((uint32_t *)a.memory)[i] = i;

	EQUAL(post_recv(&b, 0, sge_at(&b, 0, LONGEST + 1)), 0);
	wr.opcode = IBV_WR_SEND;
	EQUAL(ibv_req_notify_cq(a.cq, 0), 0);
	EQUAL(post_send(&a, &b, wr, 0), 0);
	CHECK(readable(a.channel->fd, 10 * PATIENCE * 1000));
	expect_completion(&a, 0, IBV_WC_SUCCESS);
	EQUAL(expect_completion(&b, 0, IBV_WC_SUCCESS).byte_len, LONGEST);
	CHECK(!memcmp(a.memory, b.memory, PIECE));

	sge.length++;
	EQUAL(post_send(&a, &b, wr, 0), 0);
	expect_completion(&a, 0, IBV_WC_LOC_LEN_ERR);
}
