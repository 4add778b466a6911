// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Short messages that are posted in a row, and their doorbells. */
#include <pthread.h>

#include "command.h"
#include "harness.h"

#define ROUNDS	20

/* Writes the bytes 1 to @count, one at a time. */
static void post_burst(struct host *a, struct host *b, int count)
{
	memset(b->memory, 0, count);
	for (int i = 0; i < count; i++) {
		struct ibv_sge sge = sge_at(a, i, 1);

		a->memory[i] = i + 1;
		EQUAL(post_send(a, b, (struct ibv_send_wr){
			.wr_id = i, .opcode = IBV_WR_RDMA_WRITE, .sg_list = &sge, .num_sge = 1,
		}, i), 0);
	}
}

static void expect_burst(struct host *a, struct host *b, int count)
{
	for (int i = 0; i < count; i++)
		expect_completion(a, i, IBV_WC_SUCCESS);
	EQUAL(memcmp(a->memory, b->memory, count), 0);
}

TEST(a_burst_arrives_without_a_further_verb)
{
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	for (int count = 1; count <= QUEUE_DEPTH; count++) {
		double end = seconds_now() + PATIENCE;

		post_burst(&a, &b, count);
		while (__atomic_load_n(&b.memory[count - 1], __ATOMIC_ACQUIRE) != count)
			CHECK(seconds_now() < end);
		expect_burst(&a, &b, count);
	}
}

static struct host near, far;

static void *post_and_leave(void *unused)
{
	post_burst(&near, &far, QUEUE_DEPTH);
	return unused;
}

TEST(a_burst_outlives_its_thread)
{
	connect_hosts(&near, &far, IBV_QPT_RC);
	for (int round = 0; round < ROUNDS; round++) {
		pthread_t thread;

		EQUAL(pthread_create(&thread, NULL, post_and_leave, NULL), 0);
		EQUAL(pthread_join(thread, NULL), 0);
		expect_burst(&near, &far, QUEUE_DEPTH);
	}
}

/* SQD would keep back the requests that the kernel had yet to see. */
TEST(a_burst_is_not_overtaken_by_a_command)
{
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	for (int round = 0; round < 10 * ROUNDS; round++) {
		post_burst(&a, &b, 8);
		set_state(a.qp, IBV_QPS_SQD);
		expect_burst(&a, &b, 8);
		set_state(a.qp, IBV_QPS_RTS);
	}
}

static struct ibv_qp *_Atomic posters_qp;

/* Gives each QP back after a burst, and goes on with another verb. */
static void *post_and_hand_back(void *unused)
{
	for (int round = 0; round < 5 * ROUNDS; round++) {
		struct host host = near;

		while (!(host.qp = posters_qp))
			sched_yield();
		post_burst(&host, &far, 8);
		posters_qp = NULL;
		EQUAL(ibv_poll_cq(far.cq, 1, &(struct ibv_wc){}), 0);
	}
	return unused;
}

TEST(a_qp_can_be_destroyed_right_after_another_threads_burst)
{
	struct host a = open_host('a'), b = open_host('b');
	pthread_t thread;

	near = a;
	far = b;
	EQUAL(pthread_create(&thread, NULL, post_and_hand_back, NULL), 0);
	for (int round = 0; round < 5 * ROUNDS; round++) {
		create_qps(&a, &b, IBV_QPT_RC);
		connect_qps(&a, &b, ACK_TIMEOUT);
		posters_qp = a.qp;
		while (posters_qp)
			sched_yield();
		EQUAL(ibv_destroy_qp(a.qp), 0);
		EQUAL(ibv_destroy_qp(b.qp), 0);
	}
	EQUAL(pthread_join(thread, NULL), 0);
}

TEST(a_doorbell_rings_only_for_a_qp_of_its_own_context)
{
	struct host a, b, stranger = open_host('a');

	connect_hosts(&a, &b, IBV_QPT_RC);
	EQUAL(xroce_doorbell(a.context, a.qp->qp_num), 0);
	EQUAL(xroce_doorbell(stranger.context, a.qp->qp_num), EINVAL);
	EQUAL(xroce_doorbell(a.context, 1), EINVAL);
	EQUAL(xroce_doorbell(a.context, UINT32_MAX), EINVAL);
}
