// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* When a request gives up its place in a queue, and when a completion leaves its CQ. */
#include <unistd.h>

#include "harness.h"

static int post_write(struct host *a, uint64_t id, bool signaled)
{
	struct ibv_send_wr *bad, wr = {
		.wr_id = id, .opcode = IBV_WR_RDMA_WRITE,
		.send_flags = signaled ? IBV_SEND_SIGNALED : 0,
	};

	return ibv_post_send(a->qp, &wr, &bad);
}

/* Returns how many fitted. Their IDs begin at 0. */
static int fill_sq(struct host *a, bool signaled)
{
	int count = 0, err;

	while (!(err = post_write(a, count, signaled)))
		CHECK(++count <= QUEUE_DEPTH);
	EQUAL(err, ENOMEM);
	usleep(QUIET * 1000);
	EQUAL(post_write(a, 0, true), ENOMEM);
	return count;
}

static int fill_rq(struct host *b)
{
	int count = 0, err;

	while (!(err = post_recv(b, count, sge_at(b, 0, 1))))
		CHECK(++count <= QUEUE_DEPTH);
	EQUAL(err, ENOMEM);
	return count;
}

/* It leaves the receiver's completions unpolled. */
static void send_some(struct host *a, struct host *b, int count)
{
	for (int id = 0; id < count; id++) {
		EQUAL(post_send(a, b, (struct ibv_send_wr){ .opcode = IBV_WR_SEND }, 0), 0);
		expect_completion(a, 0, IBV_WC_SUCCESS);
	}
}

static void expect_empty(struct host *host)
{
	EQUAL(ibv_poll_cq(host->cq, 1, &(struct ibv_wc){}), 0);
}

TEST(a_send_keeps_its_place_until_it_or_a_later_one_is_polled)
{
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	for (int id = 0; id < 3; id++)
		EQUAL(post_write(&a, 100 + id, id == 2), 0);
	EQUAL(fill_sq(&a, true), QUEUE_DEPTH - 3);
	expect_completion(&a, 102, IBV_WC_SUCCESS);
	EQUAL(fill_sq(&a, false), 3);
	expect_completion(&a, 0, IBV_WC_SUCCESS);
	EQUAL(fill_sq(&a, false), 1);

	/* The successes that outlast a reset free no place of the new connection. */
	reconnect_qps(&a, &b);
	EQUAL(fill_sq(&a, false), QUEUE_DEPTH);
	expect_completion(&a, 1, IBV_WC_SUCCESS);
	EQUAL(post_write(&a, 0, true), ENOMEM);
}

static void check_receive_places(struct host *a, struct host *b)
{
	connect_qps(a, b, ACK_TIMEOUT);
	CHECK(fill_rq(b) >= 4);
	send_some(a, b, 3);
	EQUAL(fill_rq(b), 0);
	expect_completion(b, 0, IBV_WC_SUCCESS);
	EQUAL(fill_rq(b), 1);
}

TEST(a_receive_keeps_its_place_until_it_is_polled_or_its_qp_is_destroyed)
{
	struct host a = open_host('a'), b = open_host('b');

	create_qps(&a, &b, IBV_QPT_RC);
	check_receive_places(&a, &b);
	EQUAL(ibv_destroy_qp(b.qp), 0);
	expect_empty(&b);

	set_state(a.qp, IBV_QPS_RESET);
	use_plain_srq(&b);
	check_receive_places(&a, &b);
	EQUAL(ibv_destroy_qp(b.qp), 0);
	expect_empty(&b);
	EQUAL(fill_rq(&b), 2);

	/* An XRC target's completions belong to the SRQ, which may be another process's. */
	create_qps(&a, &b, IBV_QPT_XRC_SEND);
	check_receive_places(&a, &b);
	EQUAL(ibv_destroy_qp(b.qp), 0);
	expect_completion(&b, 1, IBV_WC_SUCCESS);
	EQUAL(ibv_destroy_srq(b.srq), 0);
	expect_empty(&b);
}

/* Gives the host a QP in the error state, with @count flushed sends and as many receives. */
static struct ibv_qp *flushed_qp(struct host *host, int count)
{
	host->qp = create_qp(host->pd, host->cq, NULL, IBV_QPT_RC);
	connect_qp(host->qp, path_between(host, host, 1), NO_SUCH_QP, ACK_TIMEOUT);
	set_state(host->qp, IBV_QPS_ERR);
	for (int id = 0; id < count; id++) {
		EQUAL(post_write(host, id, true), 0);
		EQUAL(post_recv(host, id, sge_at(host, 0, 1)), 0);
	}
	return host->qp;
}

TEST(a_qp_can_be_reset_or_destroyed_within_a_batch_of_polls)
{
	struct host a = open_host('a');
	struct ibv_cq_init_attr_ex init = { .cqe = 16, .wc_flags = IBV_WC_EX_WITH_QP_NUM };
	struct ibv_cq_ex *cq = ibv_create_cq_ex(a.context, &init);
	struct ibv_qp *qps[3];

	CHECK(cq);
	a.cq = ibv_cq_ex_to_cq(cq);
	for (size_t i = 0; i < COUNT(qps); i++)
		qps[i] = flushed_qp(&a, 2);

	alarm(PATIENCE);
	EQUAL(ibv_start_poll(cq, &(struct ibv_poll_cq_attr){}), 0);
	set_state(qps[0], IBV_QPS_RESET);
	EQUAL(ibv_destroy_qp(qps[2]), 0);
	EQUAL(ibv_resize_cq(a.cq, 4), 0);
	EQUAL(ibv_wc_read_qp_num(cq), qps[0]->qp_num);
	for (int i = 0; i < 4; i++) {
		EQUAL(ibv_next_poll(cq), 0);
		EQUAL(ibv_wc_read_qp_num(cq), qps[1]->qp_num);
	}
	EQUAL(ibv_next_poll(cq), ENOENT);
	ibv_end_poll(cq);
}

TEST(qps_that_are_destroyed_unpolled_never_fill_their_cq)
{
	struct host a = open_host('a');

	a.cq = ibv_create_cq(a.context, 8, NULL, NULL, 0);
	flushed_qp(&a, 1);
	for (int round = 0; round < 10; round++)
		EQUAL(ibv_destroy_qp(flushed_qp(&a, 3)), 0);
	expect_completion(&a, 0, IBV_WC_WR_FLUSH_ERR);
	expect_completion(&a, 0, IBV_WC_WR_FLUSH_ERR);
	expect_empty(&a);
}
