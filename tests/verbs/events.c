// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Each event comes once, for the right object, in order, and not after its destruction. */
#include <fcntl.h>
#include <unistd.h>

#include "harness.h"
#include "xrocedv.h"

static void send_one(struct host *a, struct host *b, unsigned int flags)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND, .send_flags = flags };

	EQUAL(post_recv(b, 1, sge_at(b, 0, 8)), 0);
	EQUAL(post_send(a, b, wr, 0), 0);
	expect_completion(a, 0, IBV_WC_SUCCESS);
	expect_completion(b, 1, IBV_WC_SUCCESS);
}

TEST(a_cq_signals_once_and_only_for_what_it_was_armed_for)
{
	struct ibv_cq *cq;
	struct host a, b;
	void *context;

	connect_hosts(&a, &b, IBV_QPT_RC);
	EQUAL(ibv_req_notify_cq(b.cq, 1), 0);
	send_one(&a, &b, 0);
	CHECK(!readable(b.channel->fd, QUIET));
	send_one(&a, &b, IBV_SEND_SOLICITED);
	EQUAL(ibv_get_cq_event(b.channel, &cq, &context), 0);
	CHECK(cq == b.cq);
	send_one(&a, &b, IBV_SEND_SOLICITED);
	CHECK(!readable(b.channel->fd, QUIET));
	ibv_ack_cq_events(cq, 1);
}

TEST(an_srq_reports_its_limit)
{
	struct ibv_srq_attr attr = { .srq_limit = 1 };
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_XRC_SEND);
	EQUAL(ibv_modify_srq(b.srq, &attr, IBV_SRQ_LIMIT), 0);
	send_one(&a, &b, 0);
	CHECK(expect_event(&b, IBV_EVENT_SRQ_LIMIT_REACHED).element.srq == b.srq);
	EQUAL(ibv_query_srq(b.srq, &attr), 0);
	EQUAL(attr.srq_limit, 0);
	EQUAL(ibv_destroy_srq(b.srq), 0);
}

TEST(the_events_of_a_connections_life_come_in_order)
{
	struct ibv_qp_attr drain = { .qp_state = IBV_QPS_SQD, .en_sqd_async_notify = 1 };
	struct ibv_qp_attr forbid = { .qp_state = IBV_QPS_RTS };
	struct host a = open_host('a'), b = open_host('b');
	struct ibv_qp_attr attr;

	a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_RC);
	use_plain_srq(&b);
	connect_qp(a.qp, path_between(&a, &b, 1), b.qp->qp_num, ACK_TIMEOUT);
	attr = connection_attr(path_between(&b, &a, 1), a.qp->qp_num, ACK_TIMEOUT);
	advance_qp(b.qp, &attr, IBV_QPS_INIT, 0);
	advance_qp(b.qp, &attr, IBV_QPS_RTR, 0);

	EQUAL(ibv_modify_srq(b.srq, &(struct ibv_srq_attr){ .srq_limit = 1 }, IBV_SRQ_LIMIT), 0);
	transfer(&a, &b);
	transfer(&a, &b);
	advance_qp(b.qp, &attr, IBV_QPS_RTS, 0);
	arm_hosts(&a, &b, 2);
	set_migration(b.qp, IBV_MIG_MIGRATED);
	expect_migration(&a, 2);
	EQUAL(ibv_modify_qp(b.qp, &drain, IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY), 0);
	transfer(&a, &b);
	EQUAL(ibv_modify_qp(b.qp, &forbid, IBV_QP_STATE | IBV_QP_ACCESS_FLAGS), 0);
	EQUAL(post_send(&a, &b, (struct ibv_send_wr){ .opcode = IBV_WR_RDMA_WRITE }, 0), 0);
	expect_completion(&a, 0, IBV_WC_REM_INV_REQ_ERR);
	set_state(b.qp, IBV_QPS_ERR);

	expect_qp_event(&b, IBV_EVENT_COMM_EST);
	CHECK(expect_event(&b, IBV_EVENT_SRQ_LIMIT_REACHED).element.srq == b.srq);
	expect_qp_event(&b, IBV_EVENT_PATH_MIG);
	expect_qp_event(&b, IBV_EVENT_SQ_DRAINED);
	expect_qp_event(&b, IBV_EVENT_QP_REQ_ERR);
	expect_qp_event(&b, IBV_EVENT_QP_LAST_WQE_REACHED);
	expect_no_event(&b);
	expect_no_event(&a);
}

TEST(an_overrun_is_told_to_the_cq_the_xrc_srq_and_the_qp)
{
	struct host a = open_host('a'), b = open_host('b');

	b.cq = ibv_create_cq(b.context, 1, NULL, NULL, 0);
	create_qps(&a, &b, IBV_QPT_XRC_SEND);
	connect_qps(&a, &b, ACK_TIMEOUT);
	for (int i = 0; i <= b.cq->cqe + 1; i++) {
		EQUAL(post_recv(&b, i, sge_at(&b, 0, 8)), 0);
		EQUAL(post_send(&a, &b, (struct ibv_send_wr){ .opcode = IBV_WR_SEND }, 0), 0);
	}
	CHECK(expect_event(&b, IBV_EVENT_CQ_ERR).element.cq == b.cq);
	CHECK(expect_event(&b, IBV_EVENT_SRQ_ERR).element.srq == b.srq);
	expect_qp_event(&b, IBV_EVENT_QP_FATAL);
	expect_no_event(&b);
}

TEST(a_request_to_migrate_from_elsewhere_is_told_once)
{
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	arm_hosts(&a, &b, 2);
	a.address[1] = find_address(a.context, "10.0.2.1");
	b.address[1] = find_address(b.context, "10.0.2.2");
	load_alternate_path(a.qp, path_between(&a, &b, 2), ACK_TIMEOUT);
	wait_until_armed(a.qp);
	set_migration(a.qp, IBV_MIG_MIGRATED);
	expect_qp_event(&b, IBV_EVENT_PATH_MIG_ERR);
	expect_no_event(&b);
	EQUAL(query_qp(b.qp).path_mig_state, IBV_MIG_ARMED);
}

TEST(slow_a_ports_events_come_in_order)
{
	struct host a = open_host('a');

	RUN("printf 'link set a2 %%s\\n' down up down up down up down up down up | ip -n a -b -");
	for (int i = 0; i < 10; i++) {
		enum ibv_event_type type = i % 2 ? IBV_EVENT_PORT_ACTIVE : IBV_EVENT_PORT_ERR;

		EQUAL(expect_event(&a, type).element.port_num, 2);
	}

	RUN("until_true 20 hosts_settled");
	a = open_host('a');
	RUN("printf 'address %%s 10.0.9.1/24 dev a1\\n' add delete | ip -netns a -batch -");
	while (expect_event(&a, IBV_EVENT_GID_CHANGE).element.port_num != 1)
		;
}

TEST(no_event_outlives_its_object)
{
	struct host b = open_host('b');

	for (int i = 0; i < 40; i++) {
		struct ibv_qp_attr attr = { .port_num = 1 };

		use_plain_srq(&b);
		advance_qp(b.qp, &attr, IBV_QPS_INIT, 0);
		set_state(b.qp, IBV_QPS_ERR);
		/* Half of the events have reached the process, and half are on their way. */
		if (i % 2)
			CHECK(readable(b.context->async_fd, PATIENCE * 1000));
		EQUAL(ibv_destroy_qp(b.qp), 0);
		EQUAL(ibv_destroy_srq(b.srq), 0);
	}
	expect_no_event(&b);
}

static void expect_armed_event(struct xrocedv_event_channel *channel, struct ibv_qp *qp)
{
	struct xrocedv_event event;

	CHECK(readable(channel->fd, PATIENCE * 1000));
	EQUAL(xrocedv_get_event(channel, &event), 0);
	EQUAL(event.type, XROCEDV_EVENT_ARMED);
	CHECK(event.qp == qp);
	EQUAL(query_qp(qp).path_mig_state, IBV_MIG_ARMED);
	CHECK(!readable(channel->fd, QUIET));
}

TEST(a_process_can_ask_to_hear_of_each_arming)
{
	struct xrocedv_event_channel *of_a, *of_b;
	struct xrocedv_event event;
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_XRC_SEND);
	of_a = xrocedv_create_event_channel(a.context);
	of_b = xrocedv_create_event_channel(b.context);
	CHECK(of_a && of_b);
	EQUAL(xrocedv_subscribe_armed(a.qp, of_b), EINVAL);
	EQUAL(xrocedv_subscribe_armed(create_qp(a.pd, a.cq, NULL, IBV_QPT_UD), of_a), EINVAL);
	EQUAL(xrocedv_subscribe_armed(a.qp, of_a), 0);
	EQUAL(xrocedv_subscribe_armed(a.qp, of_a), EBUSY);
	EQUAL(fcntl(of_a->fd, F_SETFL, O_NONBLOCK), 0);
	EQUAL(xrocedv_get_event(of_a, &event), EAGAIN);

	arm_hosts(&a, &b, 2);
	expect_armed_event(of_a, a.qp);
	/* Asking late loses nothing. */
	EQUAL(xrocedv_subscribe_armed(b.qp, of_b), 0);
	expect_armed_event(of_b, b.qp);
	expect_no_event(&b);

	set_migration(a.qp, IBV_MIG_MIGRATED);
	expect_migration(&b, 2);
	arm_hosts(&a, &b, 1);
	expect_armed_event(of_a, a.qp);
	CHECK(readable(of_b->fd, PATIENCE * 1000));

	/* One event has been read, and the other has not. */
	EQUAL(xrocedv_destroy_event_channel(of_b), EBUSY);
	EQUAL(ibv_destroy_qp(a.qp), 0);
	EQUAL(ibv_destroy_qp(b.qp), 0);
	CHECK(!readable(of_b->fd, 0));
	EQUAL(xrocedv_destroy_event_channel(of_a), 0);
	EQUAL(xrocedv_destroy_event_channel(of_b), 0);
}
