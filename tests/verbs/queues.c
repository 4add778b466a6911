// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion queues and shared receive queues: resizing, timestamps and events. */
#include <pthread.h>
#include <sys/resource.h>
#include <time.h>

#include "harness.h"
#include "objects.h"

static void post_empty(struct host *a, struct host *b, uint64_t id, enum ibv_wr_opcode opcode,
		       unsigned int flags)
{
	struct ibv_send_wr wr = { .wr_id = id, .opcode = opcode, .send_flags = flags };

	EQUAL(post_send(a, b, wr, 0), 0);
}

static void expect_cq_event(struct host *host)
{
	struct ibv_cq *cq;
	void *context;

	CHECK(readable(host->channel->fd, PATIENCE * 1000));
	EQUAL(ibv_get_cq_event(host->channel, &cq, &context), 0);
	CHECK(cq == host->cq);
	ibv_ack_cq_events(cq, 1);
}

TEST(a_resized_cq_keeps_its_entries_and_its_arming)
{
	struct rlimit limit, none = { 0, RLIM_INFINITY };
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	transfer(&a, &b);
	for (int id = 0; id < 7; id++) {
		EQUAL(post_recv(&b, id, sge_at(&b, 0, 1)), 0);
		post_empty(&a, &b, id, IBV_WR_SEND, 0);
		expect_completion(&a, id, IBV_WC_SUCCESS);
	}
	EQUAL(ibv_req_notify_cq(b.cq, 0), 0);

	EQUAL(ibv_resize_cq(b.cq, 4), EINVAL);
	EQUAL(ibv_resize_cq(b.cq, (1 << 20) + 1), EINVAL);
	EQUAL(getrlimit(RLIMIT_AS, &limit), 0);
	EQUAL(setrlimit(RLIMIT_AS, &none), 0);
	EQUAL(ibv_resize_cq(b.cq, 1000), ENOMEM);
	EQUAL(setrlimit(RLIMIT_AS, &limit), 0);
	EQUAL(b.cq->cqe, 4 * QUEUE_DEPTH);
	EQUAL(ibv_resize_cq(b.cq, 8), 0);
	EQUAL(b.cq->cqe, 8);

	EQUAL(post_recv(&b, 7, sge_at(&b, 0, 1)), 0);
	post_empty(&a, &b, 7, IBV_WR_SEND, 0);
	expect_cq_event(&b);
	for (int id = 0; id < 8; id++)
		expect_completion(&b, id, IBV_WC_SUCCESS);
}

TEST(a_resized_srq_keeps_its_receives_in_order)
{
	struct host a = open_host('a'), b = open_host('b');
	struct ibv_srq_attr attr = { .max_wr = 2 };

	a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_RC);
	use_plain_srq(&b);
	connect_qps(&a, &b, ACK_TIMEOUT);
	transfer(&a, &b);
	for (int id = 0; id < 4; id++)
		EQUAL(post_recv(&b, id, sge_at(&b, 0, 1)), 0);

	EQUAL(ibv_modify_srq(b.srq, &attr, IBV_SRQ_MAX_WR), EINVAL);
	attr = (struct ibv_srq_attr){ .max_wr = 7, .srq_limit = 9 };
	EQUAL(ibv_modify_srq(b.srq, &attr, IBV_SRQ_MAX_WR | IBV_SRQ_LIMIT), EINVAL);
	EQUAL(post_recv(&b, 4, sge_at(&b, 0, 1)), ENOMEM);
	attr.srq_limit = 5;
	EQUAL(ibv_modify_srq(b.srq, &attr, IBV_SRQ_MAX_WR | IBV_SRQ_LIMIT), 0);
	EQUAL(attr.max_wr, 8);

	for (int id = 4; id < 8; id++)
		EQUAL(post_recv(&b, id, sge_at(&b, 0, 1)), 0);
	for (int id = 0; id < 8; id++) {
		post_empty(&a, &b, id, IBV_WR_SEND, 0);
		expect_completion(&b, id, IBV_WC_SUCCESS);
	}
	expect_event(&b, IBV_EVENT_SRQ_LIMIT_REACHED);
}

TEST(a_reset_removes_only_the_failed_completions_of_its_qp)
{
	struct host a, b, other;

	connect_hosts(&a, &b, IBV_QPT_RC);
	other = b;
	other.qp = create_qp(b.pd, b.cq, NULL, IBV_QPT_RC);
	connect_qp(other.qp, path_between(&b, &a, 1), a.qp->qp_num, ACK_TIMEOUT);
	set_state(other.qp, IBV_QPS_ERR);
	EQUAL(post_recv(&b, 1, sge_at(&b, 0, 1)), 0);
	post_empty(&a, &b, 0, IBV_WR_SEND, 0);
	expect_completion(&a, 0, IBV_WC_SUCCESS);
	set_state(b.qp, IBV_QPS_ERR);
	for (int id = 2; id < 6; id++)
		EQUAL(post_recv(id % 2 ? &other : &b, id, sge_at(&b, 0, 1)), 0);

	set_state(b.qp, IBV_QPS_RESET);
	expect_completion(&b, 1, IBV_WC_SUCCESS);
	expect_completion(&b, 3, IBV_WC_WR_FLUSH_ERR);
	expect_completion(&b, 5, IBV_WC_WR_FLUSH_ERR);
	EQUAL(ibv_poll_cq(b.cq, 1, &(struct ibv_wc){}), 0);
}

static int resizes;

static void *keep_resizing(void *arg)
{
	struct host *host = arg;

	for (int i = 0; i < 200; i++) {
		struct ibv_srq_attr attr = { .max_wr = QUEUE_DEPTH << i % 3 };

		EQUAL(ibv_resize_cq(host->cq, 4 * QUEUE_DEPTH << i % 3), 0);
		EQUAL(ibv_modify_srq(host->srq, &attr, IBV_SRQ_MAX_WR), 0);
		__atomic_store_n(&resizes, i + 1, __ATOMIC_RELAXED);
	}
	return NULL;
}

TEST(queues_are_resized_under_load)
{
	pthread_t thread;
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_XRC_SEND);
	EQUAL(pthread_create(&thread, NULL, keep_resizing, &b), 0);
	do {
		EQUAL(ibv_req_notify_cq(b.cq, 0), 0);
		mixed_round(&a, &b);
		expect_cq_event(&b);
	} while (__atomic_load_n(&resizes, __ATOMIC_RELAXED) < 200);
	EQUAL(pthread_join(thread, NULL), 0);
}

TEST(only_a_solicited_completion_wakes_a_cq_that_asked_for_one_on_any_vector)
{
	struct host a = open_host('a'), b = open_host('b');
	int vectors = b.context->num_comp_vectors;

	CHECK(vectors > 1);
	FAILS(ibv_create_cq(b.context, 4, NULL, b.channel, vectors), EINVAL);
	b.cq = ibv_create_cq(b.context, 4, NULL, b.channel, vectors - 1);
	CHECK(b.cq);
	create_qps(&a, &b, IBV_QPT_RC);
	connect_qps(&a, &b, ACK_TIMEOUT);

	EQUAL(ibv_req_notify_cq(b.cq, 1), 0);
	transfer(&a, &b);
	CHECK(!readable(b.channel->fd, QUIET));
	EQUAL(post_recv(&b, 0, sge_at(&b, 0, 1)), 0);
	post_empty(&a, &b, 0, IBV_WR_SEND, IBV_SEND_SOLICITED);
	expect_cq_event(&b);
}

static uint64_t device_clock(struct ibv_context *context)
{
	struct ibv_values_ex values = { .comp_mask = IBV_VALUES_MASK_RAW_CLOCK };

	EQUAL(ibv_query_rt_values_ex(context, &values), 0);
	return values.raw_clock.tv_nsec;
}

TEST(a_completion_has_the_time_when_it_was_made)
{
	struct host a = open_host('a'), b = open_host('b');
	struct ibv_cq_init_attr_ex init = {
		.cqe = 4, .channel = a.channel,
		.wc_flags = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP |
			    IBV_WC_EX_WITH_COMPLETION_TIMESTAMP_WALLCLOCK,
	};
	struct ibv_cq_ex *cq = ibv_create_cq_ex(a.context, &init);
	struct ibv_device_attr_ex attr;
	uint64_t before, after;

	CHECK(cq);
	EQUAL(ibv_query_device_ex(a.context, NULL, &attr), 0);
	EQUAL(attr.hca_core_clock, 1000000);
	a.cq = ibv_cq_ex_to_cq(cq);
	create_qps(&a, &b, IBV_QPT_RC);
	connect_qps(&a, &b, ACK_TIMEOUT);

	EQUAL(ibv_req_notify_cq(a.cq, 0), 0);
	before = device_clock(a.context);
	post_empty(&a, &b, 0, IBV_WR_RDMA_WRITE, 0);
	expect_cq_event(&a);
	after = device_clock(a.context);
	EQUAL(ibv_start_poll(cq, &(struct ibv_poll_cq_attr){}), 0);
	CHECK(before < ibv_wc_read_completion_ts(cq) && ibv_wc_read_completion_ts(cq) < after);
	CHECK(labs(time(NULL) - (long)(ibv_wc_read_completion_wallclock_ns(cq) / 1000000000)) < 5);
	ibv_end_poll(cq);
}

static void expect_blank(const struct xroce_ring *ring)
{
	const uint8_t *bytes = (const uint8_t *)ring->header;

	for (size_t at = sizeof(*ring->header); at < ring->size; at++)
		EQUAL(bytes[at], 0);
	memset(ring->header + 1, 0xff, ring->size - sizeof(*ring->header));
}

TEST(a_new_ring_shows_nothing_of_an_old_one)
{
	struct host a = open_host('a');

	for (int round = 0; round < 8; round++) {
		a.cq = ibv_create_cq(a.context, 100, NULL, NULL, 0);
		a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_RC);
		expect_blank(&((struct xroce_cq *)a.cq)->ring);
		EQUAL(ibv_resize_cq(a.cq, 300), 0);
		expect_blank(&((struct xroce_cq *)a.cq)->ring);
		expect_blank(&((struct xroce_qp *)a.qp)->sq);
		expect_blank(&((struct xroce_qp *)a.qp)->rq);
		EQUAL(ibv_destroy_qp(a.qp), 0);
		EQUAL(ibv_destroy_cq(a.cq), 0);
	}
}
