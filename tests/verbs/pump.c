// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <unistd.h>

#include "pump.h"

#define LENGTH	20000

static bool complete(struct pump *pump)
{
	struct ibv_wc wc;
	int polled;

	for (double end = seconds_now() + PATIENCE; !(polled = ibv_poll_cq(pump->from->cq, 1, &wc));
	     usleep(200))
		CHECK(seconds_now() < end);
	return polled == 1 && wc.status == IBV_WC_SUCCESS;
}

/* Writes to the peer, and reads that back. Each direction has a place of its own. */
static bool pump_once(struct pump *pump)
{
	size_t there = MEMORY / 2 + (pump->from < pump->to ? 0 : 4 * LENGTH);
	size_t out = there + LENGTH, back = out + LENGTH;
	struct ibv_sge sge = sge_at(pump->from, out, LENGTH);
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE, .sg_list = &sge, .num_sge = 1 };
	uint8_t *memory = pump->from->memory;

	memset(memory + out, pump->rounds + 1, LENGTH);
	if (post_send(pump->from, pump->to, wr, there))
		return false;
	sge = sge_at(pump->from, back, LENGTH);
	wr.opcode = IBV_WR_RDMA_READ;
	if (post_send(pump->from, pump->to, wr, there) || !complete(pump) || !complete(pump))
		return false;
	CHECK(!memcmp(memory + out, memory + back, LENGTH));
	return true;
}

static void *run_pump(void *argument)
{
	struct pump *pump = argument;

	while (!pump->stopping && pump_once(pump))
		pump->rounds++;
	pump->failed = !pump->stopping;
	return NULL;
}

void start_pump(struct pump *pump, struct host *from, struct host *to)
{
	*pump = (struct pump){ .from = from, .to = to };
	EQUAL(pthread_create(&pump->thread, NULL, run_pump, pump), 0);
}

void expect_progress(struct pump *pump)
{
	double end = seconds_now() + PATIENCE;

	for (long wanted = pump->rounds + 3; pump->rounds < wanted; usleep(2000))
		CHECK(!pump->failed && seconds_now() < end);
}

bool stop_pump(struct pump *pump)
{
	pump->stopping = true;
	EQUAL(pthread_join(pump->thread, NULL), 0);
	return !pump->failed;
}

void run_on_cpu(pthread_t thread, int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	EQUAL(pthread_setaffinity_np(thread, sizeof(cpus), &cpus), 0);
}
