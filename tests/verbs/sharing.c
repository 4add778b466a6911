// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* An XRC target that several processes have open. */
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

static struct host open_shared(int domain, uint32_t target)
{
	struct host b = open_host('b');

	become_target(&b, domain);
	b.qp = open_xrc_target(b.xrcd, target);
	CHECK(b.qp);
	return b;
}

/* Makes the target, sees one migration, and exits without a word to the driver. */
static void be_the_creator(int parent, int domain)
{
	struct host a = open_host('a'), b = open_host('b');

	become_target(&b, domain);
	b.qp = create_xrc_target(b.xrcd);
	connect_qp(b.qp, path_between(&b, &a, 1), hear(parent), ACK_TIMEOUT);
	load_alternate_path(b.qp, path_between(&b, &a, 2), ACK_TIMEOUT);
	tell(parent, b.qp->qp_num);
	expect_migration(&b, 2);
	expect_no_event(&b);
}

#define MOVES 6

/* Loads the next path as soon as it hears of a move, as the other opener does too. */
static void be_an_opener(int parent, int domain)
{
	struct host a = open_host('a'), b = open_shared(domain, hear(parent));

	tell(parent, b.srqn);
	for (int i = 0; i < MOVES; i++) {
		expect_migration(&b, 2 - i % 2);
		load_alternate_path(b.qp, path_between(&b, &a, 1 + i % 2), ACK_TIMEOUT);
		EQUAL(post_recv(&b, i, sge_at(&b, 0, 8)), 0);
		EQUAL(expect_completion(&b, i, IBV_WC_SUCCESS).qp_num, b.qp->qp_num);
	}
	expect_no_event(&b);
}

TEST(every_process_with_a_target_open_hears_of_each_migration_and_may_rearm)
{
	int domain = fileno(tmpfile()), creator, openers[2];
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND };
	struct host a, b, owners[2];
	uint32_t target;
	pid_t pids[3];

	creator = spawn(be_the_creator, domain, &pids[2]);
	for (int i = 0; i < 2; i++)
		openers[i] = spawn(be_an_opener, domain, &pids[i]);
	a = open_host('a');
	b = open_host('b');
	a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_XRC_SEND);
	tell(creator, a.qp->qp_num);
	target = hear(creator);
	FAILS(open_xrc_target(open_xrcd(b.context, -1), target), EINVAL);
	for (int i = 0; i < 2; i++) {
		tell(openers[i], target);
		owners[i] = b;
		owners[i].srqn = hear(openers[i]);
	}
	connect_qp(a.qp, path_between(&a, &b, 1), target, ACK_TIMEOUT);

	for (int move = 0; move < MOVES; move++) {
		load_alternate_path(a.qp, path_between(&a, &b, 2 - move % 2), ACK_TIMEOUT);
		wait_until_armed(a.qp);
		set_migration(a.qp, IBV_MIG_MIGRATED);
		expect_migration(&a, 2 - move % 2);
		for (int i = 0; i < 2; i++) {
			EQUAL(post_send(&a, &owners[i], wr, 0), 0);
			expect_completion(&a, 0, IBV_WC_SUCCESS);
		}
		/* The other moves are without the creator. */
		if (!move)
			expect_exit(pids[2]);
	}
	expect_exit(pids[0]);
	expect_exit(pids[1]);
	FAILS(open_xrc_target(open_xrcd(b.context, domain), target), EINVAL);
}

TEST(an_event_that_nobody_read_does_not_hold_up_closing_a_target)
{
	int domain = fileno(tmpfile());
	struct host a = open_host('a'), b = open_host('b'), other;

	a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_XRC_SEND);
	become_target(&b, domain);
	b.qp = create_xrc_target(b.xrcd);
	other = open_shared(domain, b.qp->qp_num);
	/* An opener may do all that the creator could. */
	connect_qps(&a, &other, ACK_TIMEOUT);
	arm_hosts(&a, &other, 2);
	set_migration(a.qp, IBV_MIG_MIGRATED);

	CHECK(readable(b.context->async_fd, PATIENCE * 1000));
	EQUAL(ibv_destroy_qp(b.qp), 0);
	expect_no_event(&b);
	expect_migration(&other, 2);
	transfer(&a, &other);
}

#define LONG_MESSAGE (MEMORY / 4)

/* Tells its parent once a message has begun to arrive, and destroys its SRQ if told to. */
static void be_the_victim(int parent, int domain)
{
	struct host b = open_shared(domain, hear(parent));

	EQUAL(post_recv(&b, 0, sge_at(&b, 0, LONG_MESSAGE)), 0);
	tell(parent, b.srqn);
	while (!__atomic_load_n(b.memory, __ATOMIC_RELAXED))
		usleep(1000);
	tell(parent, 0);
	hear(parent);
	EQUAL(ibv_destroy_srq(b.srq), 0);
	pause();
}

static void lose_the_receiver_of_a_message(bool killed)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND, .num_sge = 1 };
	int domain = fileno(tmpfile()), victim;
	struct host a, b, owner;
	struct ibv_async_event event;
	struct ibv_sge sge;
	struct ibv_wc wc;
	pid_t pid;

	victim = spawn(be_the_victim, domain, &pid);
	a = open_host('a');
	b = open_host('b');
	a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_XRC_SEND);
	become_target(&b, domain);
	b.qp = create_xrc_target(b.xrcd);
	connect_qps(&a, &b, 18);
	tell(victim, b.qp->qp_num);
	owner = b;
	owner.srqn = hear(victim);

	/* The message would take twenty seconds. */
	RUN("tc -netns a qdisc add dev a1 root tbf rate 400kbit burst 2000 limit 4000");
	a.memory[0] = 1;
	sge = sge_at(&a, 0, LONG_MESSAGE);
	wr.sg_list = &sge;
	EQUAL(post_send(&a, &owner, wr, 0), 0);
	hear(victim);
	if (killed)
		EQUAL(kill(pid, SIGKILL), 0);
	else
		tell(victim, 0);

	/* A dying process may lose its memory region before its SRQ. */
	CHECK(readable(b.context->async_fd, PATIENCE * 1000));
	EQUAL(ibv_get_async_event(b.context, &event), 0);
	ibv_ack_async_event(&event);
	CHECK(event.element.qp == b.qp);
	if (!killed || event.event_type != IBV_EVENT_QP_FATAL)
		EQUAL(event.event_type, IBV_EVENT_QP_ACCESS_ERR);
	wc = expect_completion(&a, 0, event.event_type == IBV_EVENT_QP_FATAL ?
				      IBV_WC_REM_OP_ERR : IBV_WC_REM_INV_REQ_ERR);
	EQUAL(wc.opcode, IBV_WC_SEND);
	MEND("a1");

	reconnect_qps(&a, &b);
	transfer(&a, &b);
}

TEST(the_others_go_on_when_a_process_dies_in_the_middle_of_a_message)
{
	lose_the_receiver_of_a_message(true);
}

TEST(slow_the_others_go_on_when_an_srq_is_destroyed_in_the_middle_of_a_message)
{
	lose_the_receiver_of_a_message(false);
}
