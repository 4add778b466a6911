// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The order in which a message's bytes appear to a program that polls on its memory. */
#include <pthread.h>
#include <sched.h>

#include "harness.h"

#define ROUNDS	300
#define LENGTH	1000

static struct host near, far;
static size_t offset;
static _Atomic int seen;

static void run_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	EQUAL(sched_setaffinity(0, sizeof(set), &set), 0);
}

/* Whichever byte it waits for, those before it must be there. */
static void *poll_last_byte(void *unused)
{
	const uint8_t *bytes = far.memory + offset;

	run_on(1);
	for (int round = 1; round <= ROUNDS; round++) {
		size_t at = round % 2 ? LENGTH - 1 : random() % LENGTH;

		while (__atomic_load_n(&bytes[at], __ATOMIC_ACQUIRE) != (uint8_t)round)
			;
		while (at--)
			EQUAL(__atomic_load_n(&bytes[at], __ATOMIC_RELAXED), (uint8_t)round);
		seen = round;
	}
	return unused;
}

TEST(the_bytes_of_a_write_appear_in_order)
{
	connect_hosts(&near, &far, IBV_QPT_RC);
	EQUAL(ibv_query_qp_data_in_order(far.qp, IBV_WR_RDMA_WRITE, 0), 1);
	EQUAL(ibv_query_qp_data_in_order(far.qp, IBV_WR_LOCAL_INV, 0), 0);
	run_on(0);
	/* memcpy() chooses its direction by the low bits of the two addresses. */
	for (offset = 0; offset < 256; offset += 51) {
		struct ibv_sge sge = sge_at(&near, 0, LENGTH);
		struct ibv_send_wr wr = {
			.opcode = IBV_WR_RDMA_WRITE, .sg_list = &sge, .num_sge = 1,
		};
		pthread_t thread;

		memset(far.memory, 0, 2 * LENGTH);
		EQUAL(pthread_create(&thread, NULL, poll_last_byte, NULL), 0);
		for (int round = 1; round <= ROUNDS; round++) {
			memset(near.memory, round, LENGTH);
			EQUAL(post_send(&near, &far, wr, offset), 0);
			expect_completion(&near, 0, IBV_WC_SUCCESS);
			while (seen != round)
				;
		}
		EQUAL(pthread_join(thread, NULL), 0);
	}
}
