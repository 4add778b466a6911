// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Mistakes with buffers and their order. */
#include <sys/mman.h>

#include "mistakes.h"
#include "xrocedv.h"

#define TRIES	20

MISTAKE(buffer_changed, a_send_buffer_is_overwritten_at_once)
{
	SAYS("Object: qp [0-9]+ \"greeter\" on xr_a");
	SAYS("buffer-changed at .*, 20 times");
	connect_hosts(&a, &b, IBV_QPT_RC);
	EQUAL(xrocedv_set_qp_label(a.qp, "greeter"), 0);
	for (int i = 0; i < TRIES; i++) {
		receive_at(0, 5000);
		HERE(POST(SEND, .length = 5000));
		reap(a.cq, mended);
		a.memory[4999]++;
		reap(a.cq, !mended);
		reap(b.cq, 1);
	}
}

MISTAKE(buffer_changed, a_sleep_stands_in_for_the_completion)
{
	connect_hosts(&a, &b, IBV_QPT_XRC_SEND);
	HERE(POST(RDMA_WRITE, .length = 64));
	usleep(300000);
	reap(a.cq, mended);
	a.memory[0]++;
	reap(a.cq, !mended);
}

MISTAKE(buffer_changed, the_extended_verbs_are_checked_too)
{
	struct ibv_cq_init_attr_ex attr = { .cqe = 4 };
	struct ibv_cq_ex *cq;
	struct ibv_qp_ex *qp;

	a = open_host('a');
	b = open_host('b');
	cq = ibv_create_cq_ex(a.context, &attr);
	a.cq = ibv_cq_ex_to_cq(cq);
	qp = use_extended_qp(&a, IBV_QP_EX_WITH_RDMA_WRITE);
	b.qp = create_qp(b.pd, b.cq, NULL, IBV_QPT_RC);
	connect_qps(&a, &b, ACK_TIMEOUT);

	ibv_wr_start(qp);
	qp->wr_id = 7;
	ibv_wr_rdma_write(qp, b.mr->rkey, (uintptr_t)b.memory);
	ibv_wr_set_sge(qp, a.mr->lkey, (uintptr_t)a.memory, 64);
	HERE(ibv_wr_complete(qp));
	a.memory[0] = !mended;
	while (ibv_start_poll(cq, &(struct ibv_poll_cq_attr){}) == ENOENT)
		;
	CHECK(cq->wr_id == 7 && ibv_wc_read_opcode(cq) == IBV_WC_RDMA_WRITE);
	ibv_end_poll(cq);
}

MISTAKE(early_release, a_region_is_deregistered_at_once)
{
	SAYS("ibv_dereg_mr.. was called before the completion of the RDMA write");
	connect_hosts(&a, &b, IBV_QPT_UC);
	HERE(POST(RDMA_WRITE, .length = 64));
	reap(a.cq, mended);
	HERE(ibv_dereg_mr(a.mr));
}

MISTAKE(early_release, a_receives_region_is_deregistered)
{
	SAYS("receive failed with \"local protection error\".* was deregistered");
	connect_hosts(&a, &b, IBV_QPT_RC);
	HERE(receive_at(0, 64));
	if (!mended)
		HERE(register_with(&b, IBV_ACCESS_LOCAL_WRITE));
	POST(SEND, .length = 8);
	reap(b.cq, 1);
}

MISTAKE(early_release, an_address_handle_is_destroyed_at_once)
{
	struct ibv_ah *ah = connect_datagrams();

	POST(SEND, .length = 8, .ah = ah);
	reap(a.cq, mended);
	HERE(ibv_destroy_ah(ah));
}

MISTAKE(overlapping_writes, two_receives_share_bytes)
{
	SAYS("both write the 4 bytes");
	connect_hosts(&a, &b, IBV_QPT_XRC_SEND);
	HERE(receive_at(0, 64));
	HERE(receive_at(mended ? 64 : 60, 64));
}

MISTAKE(overlapping_writes, two_qps_write_the_same_remote_bytes)
{
	SAYS("through different QPs");
	connect_hosts(&a, &b, IBV_QPT_RC);
	for (int i = 0; i < 2; i++) {
		struct ibv_qp *first = a.qp;

		create_qps(&a, &b, IBV_QPT_RC);
		connect_qps(&a, &b, ACK_TIMEOUT);
		POST(RDMA_WRITE, .length = 64);
		reap(a.cq, mended);
		a.qp = first;
		POST(RDMA_WRITE, .length = 64, .offset = 64);
		reap(a.cq, 2 - mended);
	}
}

MISTAKE(missing_fence, a_write_forwards_what_a_read_brings)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	b.memory[0] = 42;
	HERE(POST(RDMA_READ, .length = 64));
	HERE(POST(RDMA_WRITE, .length = 64, .remote = 64, .flags = mended ? IBV_SEND_FENCE : 0));
	reap(a.cq, 2);
	EQUAL(b.memory[64], 42);
}

MISTAKE(missing_fence, inline_data_cannot_wait_for_a_fence)
{
	SAYS("no fence helps");
	connect_hosts(&a, &b, IBV_QPT_RC);
	POST(ATOMIC_FETCH_AND_ADD, .length = 8);
	HERE(POST(RDMA_WRITE, .length = 8, .remote = 64,
		  .flags = IBV_SEND_FENCE | (mended ? 0 : IBV_SEND_INLINE)));
	reap(a.cq, 2);
}

MISTAKE(stale_region, memory_is_freed_before_the_completion)
{
	SAYS("unmapped or replaced before the completion");
	connect_hosts(&a, &b, IBV_QPT_RC);
	HERE(POST(RDMA_WRITE, .offset = MIB, .length = 64));
	reap(a.cq, mended);
	free(a.memory);
	reap(a.cq, !mended);
}

MISTAKE(stale_region, pages_are_given_back_to_the_kernel)
{
	uintptr_t page;

	connect_hosts(&a, &b, IBV_QPT_RC);
	page = ((uintptr_t)b.memory + MIB) & -4096;
	if (!mended)
		EQUAL(madvise((void *)page, 4096, MADV_DONTNEED), 0);
	HERE(receive_at(MIB / 2, MIB));
}

/* Counts the tries in which @sees_right_data is false. A mistake must show in nearly all. */
static void expect_right_data(bool (*sees_right_data)(uint8_t value), int tries)
{
	int wrong = 0;

	for (int value = 1; value <= tries; value++)
		wrong += !sees_right_data(value);
	printf("%d of %d were wrong\n", wrong, tries);
	exit(mended ? wrong : wrong >= tries * 3 / 4);
}

static bool sleep_for_read(uint8_t value)
{
	bool right;

	b.memory[0] = value;
	POST(RDMA_READ, .length = 64);
	usleep(1000);
	reap(a.cq, mended);
	right = a.memory[0] == value;
	reap(a.cq, !mended);
	return right;
}

MISTAKE(wrong_data, a_reads_data_is_used_before_its_completion)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	expect_right_data(sleep_for_read, 200);
}

static bool poll_for_first_read(uint8_t value)
{
	bool right;

	b.memory[64] = value;
	POST(RDMA_READ, .length = 64);
	POST(RDMA_READ, .length = 64, .offset = 64, .remote = 64);
	reap(a.cq, 1 + mended);
	right = a.memory[64] == value;
	reap(a.cq, !mended);
	return right;
}

MISTAKE(wrong_data, one_completion_is_taken_for_two)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	expect_right_data(poll_for_first_read, 4);
}

static bool poll_only_the_sender(uint8_t value)
{
	bool right;

	memset(a.memory, value, 64);
	receive_at(0, 4096);
	POST(SEND, .length = 64);
	reap(a.cq, 1);
	usleep(1000);
	reap(b.cq, mended);
	right = b.memory[0] == value;
	reap(b.cq, !mended);
	CHECK(b.memory[0] == value && b.memory[63] == value);
	return right;
}

MISTAKE(wrong_data, a_sends_completion_is_taken_for_the_receives)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	expect_right_data(poll_only_the_sender, 8);
}

static bool read_then_overwrite(uint8_t value)
{
	b.memory[0] = value;
	POST(RDMA_READ, .length = 64);
	POST(RDMA_WRITE, .offset = 64, .length = 64, .flags = mended ? IBV_SEND_FENCE : 0);
	reap(a.cq, 2);
	return a.memory[0] == value;
}

MISTAKE(wrong_data, a_write_overtakes_a_read)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	expect_right_data(read_then_overwrite, 8);
}

static bool read_then_release(uint8_t value)
{
	b.memory[0] = value;
	receive_at(4096, 64);
	POST(RDMA_READ, .length = 64);
	POST(SEND, .offset = 64, .length = 8, .flags = mended ? IBV_SEND_FENCE : 0);
	reap(b.cq, 1);
	b.memory[0] = 0;
	reap(a.cq, 2);
	return a.memory[0] == value;
}

MISTAKE(wrong_data, a_send_releases_what_is_still_being_read)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	expect_right_data(read_then_release, 8);
}

static struct ibv_qp *data_qp;

static bool signal_on_other_qp(uint8_t value)
{
	struct ibv_qp *signal_qp = a.qp;
	bool right;

	a.memory[0] = value;
	receive_at(4096, 64);
	a.qp = data_qp;
	POST(RDMA_WRITE, .length = 64);
	reap(a.cq, mended);
	a.qp = signal_qp;
	POST(SEND, .offset = 64, .length = 8);
	reap(b.cq, 1);
	right = b.memory[0] == value;
	reap(a.cq, 2 - mended);
	return right;
}

MISTAKE(wrong_data, one_qp_overtakes_another)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	data_qp = a.qp;
	create_qps(&a, &b, IBV_QPT_RC);
	connect_qps(&a, &b, ACK_TIMEOUT);
	expect_right_data(signal_on_other_qp, 8);
}

static bool watch_flag(uint8_t value, int writes)
{
	bool right;

	memset(a.memory, value, 4096);
	for (int i = 0; i < writes; i++)
		POST(RDMA_WRITE, .length = 4096 / writes, .offset = 4096 / writes * i,
		     .remote = 4096 / writes * i);
	while (__atomic_load_n(&b.memory[4095], __ATOMIC_ACQUIRE) != value)
		;
	right = b.memory[0] == value;
	reap(a.cq, writes);
	return right;
}

static bool watch_last_byte(uint8_t value)
{
	return watch_flag(value, 1);
}

static bool watch_second_write(uint8_t value)
{
	return watch_flag(value, 2);
}

static void connect_relaxed(void)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	if (!mended)
		register_with(&b, IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS |
				  IBV_ACCESS_RELAXED_ORDERING);
}

MISTAKE(wrong_data, relaxed_memory_gets_its_last_byte_first)
{
	connect_relaxed();
	expect_right_data(watch_last_byte, 4);
}

MISTAKE(wrong_data, relaxed_memory_gets_its_flag_first)
{
	connect_relaxed();
	expect_right_data(watch_second_write, 4);
}
