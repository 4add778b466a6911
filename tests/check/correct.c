// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Correct programs that come close to a mistake, or that need the checker to keep moving. */
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "mistakes.h"

static void await_byte(const uint8_t *byte, uint8_t value)
{
	double end = seconds_now() + PATIENCE;

	while (__atomic_load_n(byte, __ATOMIC_ACQUIRE) != value)
		CHECK(seconds_now() < end);
}

static void write_to_a(size_t offset)
{
	struct ibv_sge sge = sge_at(&b, offset, 64);
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE, .sg_list = &sge, .num_sge = 1 };

	EQUAL(post_send(&b, &a, wr, offset), 0);
}

CORRECT(a_program_only_watches_memory)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	for (uint8_t i = 1; i < QUEUE_DEPTH / 2; i++) {
		b.memory[0] = i;
		POST(RDMA_READ, .length = 1, .flags = UNSIGNALED);
		await_byte(a.memory, i);
		POST(RDMA_WRITE, .length = 1, .remote = 64, .flags = UNSIGNALED | IBV_SEND_INLINE);
		await_byte(b.memory + 64, i);
	}
}

CORRECT(a_program_watches_a_receives_last_byte)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	for (uint8_t i = 1; i < 12; i++) {
		memset(a.memory, i, 8192);
		receive_at(0, 8192);
		POST(SEND, .length = 8192);
		reap(a.cq, 1);
		await_byte(b.memory + 8191, i);
		CHECK(!memcmp(a.memory, b.memory, 8192));
		reap(b.cq, 1);
	}
}

CORRECT(a_read_sees_what_an_earlier_send_has_brought)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	a.memory[0] = 9;
	receive_at(0, 64);
	POST(SEND, .length = 64);
	reap(a.cq, 1);
	POST(RDMA_READ, .offset = 64, .length = 64);
	reap(a.cq, 1);
	EQUAL(a.memory[64], 9);
}

CORRECT(an_answer_shows_that_a_buffer_is_free)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	for (uint8_t i = 1; i < QUEUE_DEPTH; i += 2) {
		a.memory[63] = i;
		POST(RDMA_WRITE, .length = 64);
		await_byte(b.memory + 63, i);
		b.memory[63] = i + 1;
		write_to_a(0);
		await_byte(a.memory + 63, i + 1);
	}
	reap(a.cq, QUEUE_DEPTH / 2);
	reap(b.cq, QUEUE_DEPTH / 2);
}

CORRECT(a_full_queue_is_polled_and_tried_again)
{
	int left = 500;

	connect_sized(5, NULL);
	for (int i = 0; i < 500; i++) {
		for (; TRY(RDMA_WRITE, .length = 8) == ENOMEM; left--)
			reap(a.cq, 1);
		CHECK(left + i >= 500 && left + i < 505);
	}
	reap(a.cq, left);
}

CORRECT(queues_have_the_sizes_that_were_asked_for)
{
	struct ibv_srq_init_attr srq = { .attr = { .max_wr = 5, .max_sge = 1 } };
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	connect_sized(5, NULL);
	EQUAL(ibv_query_qp(a.qp, &attr, IBV_QP_CAP, &init), 0);
	CHECK(init.cap.max_send_wr == 5 && !init.cap.max_inline_data);
	EQUAL(ibv_resize_cq(a.cq, 7) ?: a.cq->cqe, 7);
	b.srq = ibv_create_srq(b.pd, &srq);
	EQUAL(ibv_query_srq(b.srq, &srq.attr) ?: (int)srq.attr.max_wr, 5);
}

CORRECT(a_read_lands_in_the_buffer_of_an_earlier_write)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	b.memory[64] = 9;
	POST(RDMA_WRITE, .length = 64, .flags = UNSIGNALED);
	POST(RDMA_READ, .length = 64, .remote = 64);
	POST(RDMA_READ, .length = 64, .remote = 64, .flags = IBV_SEND_FENCE);
	reap(a.cq, 2);
	EQUAL(a.memory[0], 9);
}

CORRECT(a_read_completes_although_the_next_send_finds_no_receive)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	POST(RDMA_READ, .length = 64);
	POST(SEND, .offset = 64, .length = 8);
	reap(a.cq, 1);
	receive_at(64, 64);
	reap(a.cq, 1);
}

CORRECT(a_lost_connection_gives_its_buffers_back)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	EQUAL(post_recv(&a, 0, sge_at(&a, 64, 64)), 0);
	EQUAL(ibv_destroy_qp(b.qp), 0);
	POST(RDMA_WRITE, .length = 64);
	POST(RDMA_WRITE, .length = 64);
	while (query_qp(a.qp).qp_state != IBV_QPS_ERR)
		usleep(10000);
	a.memory[0]++;
	a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_RC);
	connect_qp(a.qp, path_between(&a, &a, 1), a.qp->qp_num, ACK_TIMEOUT);
	EQUAL(post_recv(&a, 0, sge_at(&a, 64, 64)), 0);
	EQUAL(ibv_dereg_mr(a.mr), 0);
}

CORRECT(a_path_is_loaded_again_while_its_link_is_down)
{
	struct ibv_qp_attr attr = { .alt_port_num = 2 };

	connect_hosts(&a, &b, IBV_QPT_RC);
	attr.alt_ah_attr = path_between(&a, &b, 2);
	EQUAL(ibv_modify_qp(a.qp, &attr, IBV_QP_ALT_PATH), 0);
	EQUAL(system("ip -netns a address delete fd00:2::1/64 dev a2"), 0);
	expect_event(&a, IBV_EVENT_GID_CHANGE);
	EQUAL(ibv_modify_qp(a.qp, &attr, IBV_QP_ALT_PATH), ENODATA);
	EQUAL(system("ip -netns a address add fd00:2::1/64 dev a2"), 0);
	expect_event(&a, IBV_EVENT_GID_CHANGE);
}

CORRECT(the_device_is_removed_under_held_requests)
{
	struct ibv_wc wc;

	connect_hosts(&a, &b, IBV_QPT_RC);
	receive_at(0, 64);
	EQUAL(ibv_req_notify_cq(a.cq, 0), 0);
	POST(RDMA_READ, .length = 64);
	EQUAL(system("touch /run/untidy && rmmod xroce"), 0);
	EQUAL(TRY(RDMA_WRITE, .length = 8), EIO);
	FAILS(ibv_create_cq(a.context, 1, NULL, NULL, 0), EIO);
	EQUAL(ibv_poll_cq(b.cq, 1, &wc), -EIO);
	EQUAL(ibv_destroy_cq(a.cq) ?: ibv_dealloc_pd(a.pd) ?: ibv_dereg_mr(a.mr), 0);
	EQUAL(ibv_destroy_qp(a.qp) ?: ibv_close_device(a.context), 0);
	EQUAL(ibv_close_device(b.context), 0);
}

CORRECT(a_reset_frees_every_slot)
{
	connect_sized(3, NULL);
	for (int round = 0; round < 3; round++) {
		receive_at(0, 64);
		for (int i = 0; i < 3; i++)
			POST(RDMA_WRITE, .length = 8, .flags = UNSIGNALED);
		reconnect_qps(&a, &b);
	}
	transfer(&a, &b);
}

CORRECT(a_buffer_is_closed_with_mprotect_while_it_is_sent)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	POST(RDMA_WRITE, .offset = MIB, .length = 64);
	EQUAL(mprotect((void *)(((uintptr_t)a.memory + MIB) & -4096), 8192, PROT_NONE), 0);
	reap(a.cq, 1);
}

CORRECT(unsolicited_messages_wait_while_the_program_sleeps)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	receive_at(0, 64);
	receive_at(64, 64);
	POST(SEND, .length = 8);
	reap(a.cq, 1);
	EQUAL(ibv_req_notify_cq(b.cq, 1), 0);
	CHECK(!readable(b.channel->fd, QUIET));
	POST(SEND, .length = 8, .flags = IBV_SEND_SOLICITED);
	ibv_ack_cq_events(await_event(b.channel), 1);
	reap(b.cq, 2);
}

static void *acknowledge_late(void *unused)
{
	usleep(500000);
	ibv_ack_cq_events(a.cq, 1);
	return unused;
}

CORRECT(another_thread_acknowledges_during_the_destroy)
{
	pthread_t thread;

	connect_hosts(&a, &b, IBV_QPT_RC);
	EQUAL(ibv_req_notify_cq(a.cq, 0), 0);
	POST(RDMA_WRITE, .length = 8);
	await_event(a.channel);
	EQUAL(ibv_destroy_qp(a.qp), 0);
	EQUAL(pthread_create(&thread, NULL, acknowledge_late, NULL), 0);
	EQUAL(ibv_destroy_cq(a.cq), 0);
}

#define POSTERS		3
#define EACH		1000

static sem_t room;

static void *post_many(void *number)
{
	for (int i = 0; i < EACH; i++) {
		EQUAL(sem_wait(&room), 0);
		POST(RDMA_WRITE, .id = (uintptr_t)number * EACH + i, .length = 100);
	}
	return NULL;
}

CORRECT(several_threads_post_while_one_waits_for_events)
{
	int next[POSTERS] = {}, left = POSTERS * EACH;
	pthread_t threads[POSTERS];
	struct ibv_wc wc;

	connect_hosts(&a, &b, IBV_QPT_RC);
	EQUAL(ibv_req_notify_cq(a.cq, 0), 0);
	sem_init(&room, 0, QUEUE_DEPTH);
	for (uintptr_t i = 0; i < POSTERS; i++)
		EQUAL(pthread_create(&threads[i], NULL, post_many, (void *)i), 0);
	while (left) {
		ibv_ack_cq_events(await_event(a.channel), 1);
		EQUAL(ibv_req_notify_cq(a.cq, 0), 0);
		for (; ibv_poll_cq(a.cq, 1, &wc) == 1; left--) {
			EQUAL(wc.status ?: wc.wr_id % EACH, next[wc.wr_id / EACH]++);
			sem_post(&room);
		}
	}
}

CORRECT(a_child_leaves_its_parents_completions_alone)
{
	int status;

	connect_hosts(&a, &b, IBV_QPT_RC);
	EQUAL(ibv_req_notify_cq(a.cq, 0), 0);
	POST(RDMA_WRITE, .length = 8);
	if (!fork()) {
		connect_hosts(&a, &b, IBV_QPT_RC);
		EQUAL(ibv_req_notify_cq(a.cq, 0), 0);
		POST(RDMA_WRITE, .length = 8);
		await_event(a.channel);
		exit(0);
	}
	CHECK(wait(&status) > 0 && !status);
	await_event(a.channel);
	reap(a.cq, 1);
}

CORRECT(the_last_thread_ends_the_process)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	EQUAL(ibv_req_notify_cq(a.cq, 0), 0);
	pthread_exit(NULL);
}

static long churn(int rounds)
{
	struct rusage usage;

	while (rounds--) {
		struct ibv_mr *mr = ibv_reg_mr(a.pd, a.memory, 64, 0);

		for (int i = 0; i < 10; i++) {
			receive_at(64 * i, 64);
			POST(SEND, .length = 64, .flags = i < 9 ? UNSIGNALED : 0);
		}
		reap(a.cq, 1);
		reap(b.cq, 10);
		EQUAL(ibv_dereg_mr(mr), 0);
	}
	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

CORRECT(memory_does_not_grow_with_the_run)
{
	long before;

	connect_hosts(&a, &b, IBV_QPT_RC);
	before = churn(500);
	CHECK(churn(5000) < before + 512);
}
