// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Mistakes that real projects have made. Each comment names the issue or pull request on GitHub. */
#include <sys/epoll.h>
#include <sys/mman.h>

#include "mistakes.h"

/* pytorch/tensorpipe#414: the send queue was sized for writes, and not for acknowledgments. */
MISTAKE(unpolled_sends, a_queue_is_sized_for_one_kind_of_request)
{
	SAYS("send queue's 12 slots");
	connect_sized(mended ? 12 + 3 : 12, NULL);
	for (int i = 0; i < 12; i++)
		POST(RDMA_WRITE, .length = 64);
	for (int i = 0; i < 3; i++) {
		receive_at(4096 + 64 * i, 64);
		HERE(POST(SEND, .length = 8));
	}
	reap(a.cq, 15);
}

/* apache/brpc#3132: the peer's acknowledgment opened the window, though it frees no slot. */
MISTAKE(unpolled_sends, the_peers_answer_is_taken_to_free_a_slot)
{
	connect_sized(8, NULL);
	for (int i = 0; i < 40; i++) {
		receive_at(0, 64);
		HERE(POST(SEND, .length = 8, .flags = i % 2 ? 0 : UNSIGNALED));
		reap(b.cq, 1);
		if (mended && i % 2)
			reap(a.cq, 1);
	}
}

/* open-mpi/ompi#165: each query posted a receive, and few of them were answered. */
MISTAKE(receive_queue_full, each_query_posts_one_more_receive)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	for (int query = 0; query < 100; query++)
		if (!query || !mended)
			HERE(receive_at(64 * query, 64));
}

/* pmem/rpma#905: completion events were never acknowledged. */
MISTAKE(unacked_events, an_event_is_never_acknowledged)
{
	SAYS("1 of the 1 events .* ibv_ack_cq_events");
	connect_hosts(&a, &b, IBV_QPT_RC);
	EQUAL(ibv_req_notify_cq(a.cq, 0), 0);
	POST(RDMA_WRITE, .length = 8);
	HERE(await_event(a.channel));
	if (mended)
		ibv_ack_cq_events(a.cq, 1);
	reap(a.cq, 1);
	EQUAL(ibv_destroy_qp(a.qp), 0);
	HERE(ibv_destroy_cq(a.cq));
}

/* Gives b a receive CQ of its own, on the same channel. */
static struct ibv_cq *connect_with_two_cqs(void)
{
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC, .cap = { 4, 4, 1, 1, 0 } };

	a = open_host('a');
	b = open_host('b');
	init.send_cq = b.cq;
	init.recv_cq = ibv_create_cq(b.context, 4, NULL, b.channel, 0);
	a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_RC);
	b.qp = ibv_create_qp(b.pd, &init);
	connect_qps(&a, &b, ACK_TIMEOUT);
	return init.recv_cq;
}

/* openucx/ucx#1039: all events of a channel were acknowledged on the CQ of the last. */
MISTAKE(unacked_events, events_are_acknowledged_on_the_wrong_cq)
{
	struct ibv_cq *cq = NULL, *recv_cq = connect_with_two_cqs();

	EQUAL(ibv_req_notify_cq(b.cq, 0) ?: ibv_req_notify_cq(recv_cq, 0), 0);
	receive_at(0, 64);
	POST(SEND, .length = 8);
	EQUAL(post_send(&b, &a, (struct ibv_send_wr){ .opcode = IBV_WR_RDMA_WRITE }, 0), 0);
	for (int i = 0; i < 2; i++) {
		cq = await_event(b.channel);
		if (mended)
			ibv_ack_cq_events(cq, 1);
	}
	if (!mended)
		ibv_ack_cq_events(cq, 2);
	EQUAL(ibv_destroy_qp(b.qp) ?: ibv_destroy_cq(b.cq) ?: ibv_destroy_cq(recv_cq), 0);
}

/* ofiwg/libfabric#796: a blocking read polled, armed and slept. */
MISTAKE(missed_completion, a_completion_falls_between_poll_and_arming)
{
	struct ibv_wc wc;

	SAYS("The thread went to sleep at");
	connect_hosts(&a, &b, IBV_QPT_RC);
	POST(RDMA_WRITE, .length = 8);
	while (!ibv_poll_cq(a.cq, 1, &wc)) {
		HERE(ibv_req_notify_cq(a.cq, 0));
		if (mended && ibv_poll_cq(a.cq, 1, &wc))
			break;
		ibv_ack_cq_events(await_event(a.channel), 1);
	}
}

/* apache/brpc#3425: after arming two CQs, only the send CQ was polled again. */
MISTAKE(missed_completion, only_one_of_two_cqs_is_polled_again)
{
	struct ibv_cq *recv_cq = connect_with_two_cqs();
	struct epoll_event event = { .events = EPOLLIN };
	int epoll = epoll_create1(0);
	struct ibv_wc wc;

	EQUAL(epoll_ctl(epoll, EPOLL_CTL_ADD, b.channel->fd, &event), 0);
	receive_at(0, 64);
	POST(SEND, .length = 8, .flags = IBV_SEND_SOLICITED);
	while (!ibv_poll_cq(recv_cq, 1, &wc)) {
		EQUAL(ibv_req_notify_cq(b.cq, 0), 0);
		HERE(ibv_req_notify_cq(recv_cq, 1));
		if (ibv_poll_cq(b.cq, 1, &wc) || (mended && ibv_poll_cq(recv_cq, 1, &wc)))
			break;
		if (epoll_wait(epoll, &event, 1, -1) == 1)
			ibv_ack_cq_events(await_event(b.channel), 1);
	}
}

/* linux-rdma/perftest#137: each event was followed by one poll, of fewer than the CQ can hold. */
MISTAKE(missed_completion, an_event_is_followed_by_too_short_a_poll)
{
	struct ibv_wc wc[4];
	int polled;

	connect_hosts(&a, &b, IBV_QPT_RC);
	EQUAL(ibv_req_notify_cq(a.cq, 0), 0);
	for (int i = 0; i < 10; i++)
		POST(RDMA_WRITE, .length = 8);
	for (int left = 10; left;) {
		CHECK(readable(a.channel->fd, PATIENCE * 1000));
		ibv_ack_cq_events(await_event(a.channel), 1);
		HERE(ibv_req_notify_cq(a.cq, 0));
		do
			left -= polled = ibv_poll_cq(a.cq, COUNT(wc), wc);
		while (mended && polled);
	}
}

/* Gives the host new memory at the same address. A cache would keep the registration. */
static void map_anew(struct host *host)
{
	static uint8_t *const place = (uint8_t *)0x200000000000;
	uint8_t *before = host->memory;

	host->memory = mmap(place, MEMORY, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	if (mended || host->memory != before)
		register_with(host, IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS);
}

/* ofi-cray/libfabric-cray#1350: the cache took a new mapping for the old one at its address. */
MISTAKE(stale_region, a_cached_registration_outlives_its_mapping)
{
	SAYS("unmapped or replaced after it was registered");
	connect_hosts(&a, &b, IBV_QPT_RC);
	for (int round = 1; round <= 2; round++) {
		map_anew(&a);
		b.memory[0] = round;
		HERE(POST(RDMA_READ, .length = 100));
		reap(a.cq, 1);
		EQUAL(a.memory[0], round);
	}
}

/* ofi-cray/libfabric-cray#1000: the target unmapped memory whose key its peer still had. */
MISTAKE(stale_region, a_peer_writes_to_memory_that_was_replaced)
{
	SAYS("The peer has unmapped or replaced");
	connect_hosts(&a, &b, IBV_QPT_RC);
	for (int round = 1; round <= 2; round++) {
		map_anew(&b);
		a.memory[0] = round;
		HERE(POST(RDMA_WRITE, .length = 100));
		reap(a.cq, 1);
		EQUAL(b.memory[0], round);
	}
}

/* pytorch/tensorpipe#416, ofiwg/libfabric#5653: a failed completion was sorted by its opcode. */
MISTAKE(wrong_data, the_opcode_of_a_flush_is_believed)
{
	struct ibv_wc wc;

	connect_hosts(&a, &b, IBV_QPT_RC);
	receive_at(64, 64);
	set_state(b.qp, IBV_QPS_ERR);
	wc = next_wc(b.cq);
	CHECK(mended ? wc.wr_id == 64 : wc.opcode == IBV_WC_RECV);
}

/* openucx/ucx#11544: a control datagram's buffer went back to the pool before its completion. */
MISTAKE(buffer_changed, a_datagrams_buffer_goes_back_to_the_pool_early)
{
	struct ibv_ah *ah = connect_datagrams();

	for (int i = 1; i <= 2; i++) {
		receive_at(100 * i, 100);
		a.memory[0] = i;
		HERE(POST(SEND, .length = 16, .ah = ah, .flags = mended ? IBV_SEND_INLINE : 0));
	}
	reap(a.cq, 2);
	reap(b.cq, 2);
	EQUAL(b.memory[100 + 40], 1);
}

/* novitalabs/pegaflow#403: after a timeout, the buffer of a read went to the next transfer. */
MISTAKE(overlapping_writes, a_read_that_timed_out_keeps_its_buffer)
{
	SAYS("RDMA read and an outstanding RDMA read both write the 4096 bytes");
	connect_hosts(&a, &b, IBV_QPT_RC);
	HERE(POST(RDMA_READ, .length = 4096));
	if (mended) {
		set_state(a.qp, IBV_QPS_ERR);
		next_wc(a.cq);
	}
	create_qps(&a, &b, IBV_QPT_RC);
	connect_qps(&a, &b, ACK_TIMEOUT);
	HERE(POST(RDMA_READ, .length = 4096, .remote = 4096));
	reap(a.cq, 1);
}

static void use_own_mtu(struct ibv_qp_attr *attr)
{
	attr->path_mtu = mended ? attr->path_mtu : IBV_MTU_512;
}

/* kvcache-ai/Mooncake#3868: each end took the MTU of its own port. Short messages pass. */
MISTAKE(mtu_mismatch, each_end_takes_its_own_mtu)
{
	SAYS("path MTU is (512|1024), but its peer's is (512|1024)");
	connect_changed(use_own_mtu);
	POST(RDMA_WRITE, .length = 8);
	reap(a.cq, 1);
}

static void use_peers_depth(struct ibv_qp_attr *attr)
{
	attr->max_rd_atomic = mended ? attr->max_rd_atomic : 255;
}

/* linux-rdma/perftest#114: the read depth was the peer's, which the device does not have. */
MISTAKE(bad_call, the_read_depth_is_the_peers)
{
	SAYS("ibv_modify_qp.. failed: max_rd_atomic is 255, but max_qp_init_rd_atom is 128");
	connect_changed(use_peers_depth);
}
