// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What two CPUs do at once. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "objects.h"
#include "pump.h"

#define SECONDS		3
#define NO_TIMEOUT	0

static _Atomic bool over;
static struct host a, b;

static pthread_t start(void *(*function)(void *))
{
	pthread_t thread;

	EQUAL(pthread_create(&thread, NULL, function, NULL), 0);
	return thread;
}

/* Each thread returns how often it has succeeded. */
static void finish(pthread_t thread)
{
	void *successes;

	over = true;
	EQUAL(pthread_join(thread, &successes), 0);
	CHECK(successes);
}

static _Atomic uint32_t cq_handle = UINT32_MAX, srq_handle = UINT32_MAX;
static _Atomic uint64_t ring_offset, ring_size;
/* A thread holds this for reading while it has a copy of the handles. */
static pthread_rwlock_t handles_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static void offer(const struct xroce_ring_info *ring)
{
	ring_offset = ring->offset;
	ring_size = ring->size;
}

static void *map_rings(void *successes)
{
	while (!over) {
		size_t size = ring_size;
		uint8_t *ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
				     a.context->cmd_fd, ring_offset);

		if (ring == MAP_FAILED)
			continue;
		ring[size - 1]++;
		munmap(ring, size);
		successes++;
	}
	return successes;
}

/* Takes either step of a resize, for either object. Returns true if a ring was replaced. */
static bool try_resize(void)
{
	struct xroce_resize step = { .step = XROCE_RESIZE_PREPARE + random() % 2 };
	struct ib_uverbs_resize_cq cq = { .cq_handle = cq_handle, .cqe = 1 + rand() % 99 };
	struct ib_uverbs_modify_srq srq = {
		.srq_handle = srq_handle, .attr_mask = IBV_SRQ_MAX_WR, .max_wr = cq.cqe,
	};
	struct ib_uverbs_resize_cq_resp resp;
	struct xroce_resize_resp made = {};
	struct xroce_command command = {
		IB_USER_VERBS_CMD_RESIZE_CQ, BUFFER(cq), BUFFER(resp), BUFFER(step),
		BUFFER(made),
	};

	if (random() % 2) {
		command.id = IB_USER_VERBS_CMD_MODIFY_SRQ;
		command.in = (struct xroce_buffer)BUFFER(srq);
		command.out = (struct xroce_buffer){};
	}
	if (xroce_execute(a.context, &command))
		return false;
	if (step.step == XROCE_RESIZE_PREPARE)
		offer(&made.ring);
	return step.step == XROCE_RESIZE_COMMIT;
}

static void *resize_rings(void *successes)
{
	while (!over) {
		pthread_rwlock_rdlock(&handles_lock);
		successes += try_resize();
		pthread_rwlock_unlock(&handles_lock);
	}
	return successes;
}

/* The core refuses while another thread has the object. */
static void destroy(uint32_t command, uint32_t handle, size_t response_size)
{
	uint64_t response;
	int err;

	do
		err = xroce_destroy(a.context, command, handle,
				    (struct xroce_buffer){ &response, response_size });
	while (err == EBUSY);
	EQUAL(err, 0);
}

TEST(rings_are_mapped_resized_and_destroyed_at_once)
{
	struct ibv_srq_init_attr attr = { .attr = { 8, .max_sge = 1 } };
	pthread_t threads[3];

	a = open_host('a');
	threads[0] = start(map_rings);
	threads[1] = start(resize_rings);
	threads[2] = start(resize_rings);
	for (double end = seconds_now() + SECONDS; seconds_now() < end;) {
		struct ibv_cq *cq = ibv_create_cq(a.context, 8, NULL, NULL, 0);
		struct ibv_srq *srq = ibv_create_srq(a.pd, &attr);

		CHECK(cq && srq);
		cq_handle = cq->handle;
		srq_handle = srq->handle;
		usleep(random() % 50000);
		destroy(IB_USER_VERBS_CMD_DESTROY_CQ, cq->handle,
			sizeof(struct ib_uverbs_destroy_cq_resp));
		destroy(IB_USER_VERBS_CMD_DESTROY_SRQ, srq->handle,
			sizeof(struct ib_uverbs_destroy_srq_resp));
		/* The next two get these handles, and the provider must map their first rings. */
		pthread_rwlock_wrlock(&handles_lock);
		cq_handle = UINT32_MAX;
		srq_handle = UINT32_MAX;
		pthread_rwlock_unlock(&handles_lock);
	}
	for (int i = 0; i < 3; i++)
		finish(threads[i]);
}

static void pump_both_ways(struct host *first, struct host *second)
{
	struct pump there, back;

	start_pump(&there, first, second);
	start_pump(&back, second, first);
	run_on_cpu(there.thread, 0);
	run_on_cpu(back.thread, 1);
	sleep(1);
	expect_progress(&there);
	expect_progress(&back);
	CHECK(stop_pump(&there) && stop_pump(&back));
}

TEST(qps_send_to_each_other_from_two_cpus)
{
	for (const char *peer = "ab"; *peer; peer++) {
		a = open_host('a');
		b = open_host(*peer);
		create_qps(&a, &b, IBV_QPT_RC);
		connect_qps(&a, &b, ACK_TIMEOUT + 4);
		pump_both_ways(&a, &b);
	}
}

static _Atomic int credits;

static void *post_writes(void *successes)
{
	struct ibv_sge sge = sge_at(&a, 0, 8);
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE, .sg_list = &sge, .num_sge = 1 };

	while (!over) {
		if (credits-- <= 0) {
			credits++;
			usleep(random() % 500);
			continue;
		}
		EQUAL(post_send(&a, &a, wr, 64), 0);
		successes++;
		if (!(random() % 8))
			usleep(random() % 1000);
	}
	return successes;
}

/* Nothing is repeated, so a doorbell or an event that was lost would stop it for good. */
TEST(a_qp_sends_to_itself_from_two_cpus_and_loses_no_doorbell_or_event)
{
	const int depth = 24;
	double end = seconds_now() + SECONDS;
	pthread_t threads[2];

	a = open_host('a');
	a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_RC);
	connect_qp(a.qp, path_between(&a, &a, 1), a.qp->qp_num, NO_TIMEOUT);
	EQUAL(ibv_req_notify_cq(a.cq, 0), 0);
	credits = depth;
	for (int cpu = 0; cpu < 2; cpu++) {
		threads[cpu] = start(post_writes);
		run_on_cpu(threads[cpu], cpu);
	}
	while (!over || credits < depth) {
		struct ibv_wc wc;
		struct ibv_cq *cq;
		void *context;

		CHECK(readable(a.channel->fd, PATIENCE * 1000));
		EQUAL(ibv_get_cq_event(a.channel, &cq, &context), 0);
		EQUAL(ibv_req_notify_cq(cq, 0), 0);
		for (; ibv_poll_cq(cq, 1, &wc); credits++)
			EQUAL(wc.status, IBV_WC_SUCCESS);
		if (!over && seconds_now() > end) {
			finish(threads[0]);
			finish(threads[1]);
		}
	}
}

#define READ_LENGTH	50000

static void *flicker(void *successes)
{
	for (uint8_t value = 1; !over; value ^= 3, successes++)
		memset(b.memory, value, READ_LENGTH);
	return successes;
}

TEST(memory_that_changes_is_read_and_written_with_right_icrcs)
{
	struct ibv_send_wr wr = { .num_sge = 1 };
	struct ibv_sge sge;
	long long damaged;
	pthread_t thread;

	connect_hosts(&a, &b, IBV_QPT_RC);
	damaged = COUNTED(&a, "rx_bad_icrc");
	memset(b.memory, 1, READ_LENGTH);
	wr.sg_list = &sge;
	thread = start(flicker);
	for (int round = 0; round < 40; round++) {
		struct host *from = round % 2 ? &a : &b;

		memset(a.memory, 0, READ_LENGTH);
		wr.opcode = round % 2 ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE;
		sge = sge_at(from, 0, READ_LENGTH);
		EQUAL(post_send(from, round % 2 ? &b : &a, wr, 0), 0);
		expect_completion(from, 0, IBV_WC_SUCCESS);
		for (int at = 0; at < READ_LENGTH; at++)
			CHECK(a.memory[at] == 1 || a.memory[at] == 2);
	}
	finish(thread);
	EQUAL(COUNTED(&a, "rx_bad_icrc"), damaged);
}

static void *make_address_handles(void *successes)
{
	struct ibv_ah_attr path = path_between(&a, &b, 1);

	while (!over) {
		struct ibv_ah *ah = ibv_create_ah(a.pd, &path);

		if (ah && !ibv_destroy_ah(ah))
			successes++;
	}
	return successes;
}

TEST(slow_a_connection_outlasts_an_address_that_flaps)
{
	struct pump pump;
	pthread_t thread;

	connect_hosts(&a, &b, IBV_QPT_RC);
	set_state(a.qp, IBV_QPS_RESET);
	connect_qp(a.qp, path_between(&a, &b, 1), b.qp->qp_num, ACK_TIMEOUT + 3);
	start_pump(&pump, &a, &b);
	thread = start(make_address_handles);
	for (int round = 0; round < 5; round++) {
		RUN("printf 'address %%s 10.0.1.1/24 dev a1\\n' %s | ip -netns a -batch -",
		    "delete add delete add delete add delete add");
		expect_progress(&pump);
	}
	finish(thread);
	CHECK(stop_pump(&pump));
	RUN("until_true 20 has_gid xr_a 1 10.0.1.1");
}
