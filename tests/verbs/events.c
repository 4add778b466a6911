// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Who hears what: completion events, and the events of an XRC target that processes share. */
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

#define QUIET 300	/* milliseconds without an event that must not come */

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

static void tell(int fd, uint32_t value)
{
	EQUAL(write(fd, &value, sizeof(value)), sizeof(value));
}

static uint32_t hear(int fd)
{
	uint32_t value;

	EQUAL(read(fd, &value, sizeof(value)), sizeof(value));
	return value;
}

static struct ibv_qp *open_target(struct ibv_xrcd *xrcd, uint32_t qpn)
{
	struct ibv_qp_open_attr attr = {
		.comp_mask = IBV_QP_OPEN_ATTR_NUM | IBV_QP_OPEN_ATTR_XRCD | IBV_QP_OPEN_ATTR_TYPE,
		.qp_num = qpn,
		.xrcd = xrcd,
		.qp_type = IBV_QPT_XRC_RECV,
	};

	return ibv_open_qp(xrcd->context, &attr);
}

static void expect_one_migration(struct host *host, int port)
{
	CHECK(expect_event(host, IBV_EVENT_PATH_MIG).element.qp == host->qp);
	CHECK(!readable(host->context->async_fd, QUIET));
	EQUAL(query_qp(host->qp).port_num, port);
}

/* Makes the target, sees one migration, and exits without a word to the driver. */
static void be_the_creator(int domain, int parent)
{
	struct host a = open_host('a'), b = open_host('b');

	become_target(&b, domain);
	b.qp = create_xrc_target(b.xrcd);
	connect_qp(b.qp, path_between(&b, &a, 1), hear(parent), ACK_TIMEOUT);
	tell(parent, b.qp->qp_num);
	expect_one_migration(&b, 2);
	exit(EXIT_SUCCESS);
}

/* The opener loads the path, and the initiator then moves to it. */
static void migrate_to(struct host *a, struct host *opener, int port)
{
	struct ibv_qp_attr attr = { .path_mig_state = IBV_MIG_MIGRATED };

	load_alternate_path(opener->qp, path_between(opener, a, port), ACK_TIMEOUT);
	load_alternate_path(a->qp, path_between(a, opener, port), ACK_TIMEOUT);
	wait_until_armed(a->qp);
	wait_until_armed(opener->qp);
	EQUAL(ibv_modify_qp(a->qp, &attr, IBV_QP_PATH_MIG_STATE), 0);
	expect_one_migration(a, port);
}

TEST(every_process_with_a_target_open_hears_its_events_once)
{
	int domain = fileno(tmpfile()), fds[2], status;
	struct host a, openers[2];
	uint32_t target;

	EQUAL(socketpair(AF_UNIX, SOCK_STREAM, 0, fds), 0);
	if (!fork())
		be_the_creator(domain, fds[1]);
	close(fds[1]);

	a = open_host('a');
	a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_XRC_SEND);
	tell(fds[0], a.qp->qp_num);
	target = hear(fds[0]);
	for (int i = 0; i < 2; i++) {
		openers[i] = open_host('b');
		become_target(&openers[i], domain);
		openers[i].qp = open_target(openers[i].xrcd, target);
		CHECK(openers[i].qp);
	}
	FAILS(open_target(open_xrcd(openers[0].context, -1), target), EINVAL);
	connect_qp(a.qp, path_between(&a, &openers[0], 1), target, ACK_TIMEOUT);

	for (int round = 0; round < 2; round++) {
		migrate_to(&a, &openers[round], 2 - round);
		for (int i = 0; i < 2; i++) {
			expect_one_migration(&openers[i], 2 - round);
			send_one(&a, &openers[i], 0);
		}
		/* The second round is without the creator. */
		if (!round)
			CHECK(wait(&status) > 0 && !status);
	}

	/* An event that nobody read does not hold up destruction. */
	migrate_to(&a, &openers[0], 2);
	EQUAL(ibv_destroy_qp(openers[0].qp), 0);
	expect_one_migration(&openers[1], 2);
	EQUAL(ibv_destroy_qp(openers[1].qp), 0);
	FAILS(open_target(openers[0].xrcd, target), EINVAL);
}
