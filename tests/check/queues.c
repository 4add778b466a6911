// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Mistakes with the sizes of queues, and with events. */
#include <pthread.h>

#include "mistakes.h"

MISTAKE(unsignaled_sends, nothing_is_signaled)
{
	connect_sized(10, NULL);
	for (int i = 1; i <= 30; i++) {
		bool signaled = mended && !(i % 10);

		HERE(POST(RDMA_WRITE, .length = 8, .flags = signaled ? 0 : UNSIGNALED));
		reap(a.cq, signaled);
	}
}

static struct ibv_cq *small_cq(void)
{
	return ibv_create_cq(a.context, mended ? 6 : 5, NULL, NULL, 0);
}

MISTAKE(cq_overrun, more_sends_are_signaled_than_the_cq_holds)
{
	SAYS("6 completions can await a poll at once, but the CQ was made for 5");
	connect_sized(16, small_cq);
	for (int i = 0; i < 6; i++)
		HERE(POST(RDMA_WRITE, .length = 8));
	reap(a.cq, 6);
}

MISTAKE(cq_overrun, more_messages_arrive_than_the_cq_holds)
{
	struct ibv_wc wc[9];

	a = open_host('a');
	b = open_host('b');
	b.cq = ibv_create_cq(b.context, mended ? 9 : 8, NULL, NULL, 0);
	a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_XRC_SEND);
	become_target(&b, -1);
	b.qp = create_xrc_target(b.xrcd);
	connect_qps(&a, &b, ACK_TIMEOUT);
	for (int i = 0; i < 9; i++) {
		HERE(receive_at(64 * i, 64));
		POST(SEND, .length = 8);
	}
	reap(a.cq, 9);
	EQUAL(ibv_poll_cq(b.cq, 9, wc), 9);
	if (!mended)
		expect_event(&b, IBV_EVENT_CQ_ERR);
}

MISTAKE(bad_call, more_is_inline_than_was_asked_for)
{
	SAYS("8 bytes are inline, but max_inline_data is 0");
	connect_sized(4, NULL);
	HERE(POST(RDMA_WRITE, .length = 8, .flags = mended ? 0 : IBV_SEND_INLINE));
}

MISTAKE(missed_completion, the_cq_is_armed_only_once)
{
	SAYS("holds a completion but is not armed");
	connect_hosts(&a, &b, IBV_QPT_RC);
	for (int i = 0; i < 2; i++) {
		if (!i || mended)
			EQUAL(ibv_req_notify_cq(a.cq, 0), 0);
		POST(RDMA_WRITE, .length = 8);
		ibv_ack_cq_events(HERE(await_event(a.channel)), 1);
		reap(a.cq, 1);
	}
}

static void *sleep_long(void *unused)
{
	pause();
	return unused;
}

MISTAKE(unacked_events, an_async_event_is_forgotten_among_threads)
{
	struct ibv_async_event event;
	pthread_t thread;

	SAYS("ibv_destroy_qp.. would wait for ever.* ibv_ack_async_event");
	EQUAL(pthread_create(&thread, NULL, sleep_long, NULL), 0);
	b = open_host('b');
	use_plain_srq(&b);
	connect_qp(b.qp, path_between(&b, &b, 1), b.qp->qp_num, ACK_TIMEOUT);
	set_state(b.qp, IBV_QPS_ERR);
	HERE(ibv_get_async_event(b.context, &event));
	if (mended)
		ibv_ack_async_event(&event);
	HERE(ibv_destroy_qp(b.qp));
}

static void ask_for_arming(void)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	load_alternate_path(a.qp, path_between(&a, &b, 2), ACK_TIMEOUT);
}

static void migrate_and_listen(void)
{
	HERE(set_migration(a.qp, IBV_MIG_MIGRATED));
	if (query_qp(a.qp).port_num == 1)
		return;
	expect_migration(&a, 2);
	expect_migration(&b, 2);
}

MISTAKE(migration_not_armed, the_peer_was_never_armed)
{
	SAYS("still in REARM");
	ask_for_arming();
	if (mended)
		arm_hosts(&a, &b, 2);
	migrate_and_listen();
}

MISTAKE(migration_not_armed, the_arming_is_not_awaited)
{
	ask_for_arming();
	load_alternate_path(b.qp, path_between(&b, &a, 2), ACK_TIMEOUT);
	if (mended)
		wait_until_armed(a.qp);
	migrate_and_listen();
}

MISTAKE(unread_migration, nobody_reads_the_events)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	HERE(arm_hosts(&a, &b, 2));
	set_migration(a.qp, IBV_MIG_MIGRATED);
	transfer(&a, &b);
	if (mended) {
		expect_migration(&a, 2);
		expect_migration(&b, 2);
	}
}
