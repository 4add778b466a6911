// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Calls and requests that fail, whose reason the report must give exactly. */
#include "mistakes.h"
#include "xrocedv.h"

static void expect_write(void)
{
	HERE(POST(RDMA_WRITE, .length = 64));
	reap(a.cq, 1);
}

MISTAKE(bad_key, the_lkey_is_of_another_pd)
{
	SAYS("lkey 0x[0-9a-f]+ belongs to another PD");
	connect_hosts(&a, &b, IBV_QPT_RC);
	a.pd = mended ? a.pd : ibv_alloc_pd(a.context);
	register_with(&a, 0);
	expect_write();
}

MISTAKE(bad_key, the_rkey_is_in_the_wrong_byte_order)
{
	SAYS("\"remote access error\": its rkey 0x[0-9a-f]+ is not that of any region");
	connect_hosts(&a, &b, IBV_QPT_RC);
	b.mr->rkey = mended ? b.mr->rkey : htobe32(b.mr->rkey) ^ 1;
	expect_write();
}

MISTAKE(bad_range, a_write_ends_past_the_peers_region)
{
	SAYS("its 64 bytes at .* the peer's mr [0-9]+ \"inbox\", which has 4194304 bytes");
	connect_hosts(&a, &b, IBV_QPT_RC);
	EQUAL(xrocedv_set_mr_label(b.mr, "inbox"), 0);
	b.memory += MEMORY - 64 + !mended;
	expect_write();
}

MISTAKE(bad_range, an_unreliable_write_would_be_dropped)
{
	SAYS("will be dropped by the peer");
	connect_hosts(&a, &b, IBV_QPT_UC);
	b.memory -= !mended;
	expect_write();
}

MISTAKE(missing_right, the_peers_region_cannot_be_written)
{
	SAYS("the peer's mr [0-9]+ lacks IBV_ACCESS_REMOTE_WRITE");
	connect_hosts(&a, &b, IBV_QPT_RC);
	HERE(register_with(&b, IBV_ACCESS_LOCAL_WRITE | (mended ? IBV_ACCESS_REMOTE_WRITE : 0)));
	expect_write();
}

MISTAKE(missing_right, the_peers_qp_cannot_be_written)
{
	struct ibv_qp_attr attr = { .qp_access_flags = mended ? IBV_ACCESS_REMOTE_WRITE : 0 };

	SAYS("qp_access_flags of the peer's QP lack IBV_ACCESS_REMOTE_WRITE");
	connect_hosts(&a, &b, IBV_QPT_RC);
	EQUAL(ibv_modify_qp(b.qp, &attr, IBV_QP_ACCESS_FLAGS), 0);
	expect_write();
}

MISTAKE(missing_right, a_read_lands_in_read_only_memory)
{
	SAYS("mr [0-9]+ lacks IBV_ACCESS_LOCAL_WRITE");
	connect_hosts(&a, &b, IBV_QPT_RC);
	register_with(&a, mended ? IBV_ACCESS_LOCAL_WRITE : 0);
	HERE(POST(RDMA_READ, .length = 64, .flags = UNSIGNALED));
}

MISTAKE(bad_request, an_atomic_is_misaligned)
{
	SAYS("is not a multiple of 8");
	connect_hosts(&a, &b, IBV_QPT_RC);
	HERE(POST(ATOMIC_FETCH_AND_ADD, .length = 8, .remote = mended ? 8 : 4));
	reap(a.cq, 1);
}

MISTAKE(bad_request, a_datagram_is_longer_than_the_mtu)
{
	struct ibv_ah *ah = connect_datagrams();

	SAYS("it has 2000 bytes, but a datagram must fit");
	HERE(POST(SEND, .length = mended ? 1000 : 2000, .ah = ah));
	reap(a.cq, 1);
}

MISTAKE(short_receive, a_message_does_not_fit)
{
	SAYS("longer than its 63 bytes");
	connect_hosts(&a, &b, IBV_QPT_RC);
	HERE(receive_at(0, 63 + mended));
	POST(SEND, .length = 64);
	reap(b.cq, 1);
}

static void never_retry(struct ibv_qp_attr *attr)
{
	attr->rnr_retry = 0;
}

MISTAKE(no_receive, the_receive_is_posted_after_the_send)
{
	connect_changed(never_retry);
	if (mended)
		receive_at(0, 64);
	HERE(POST(SEND, .length = 64));
	receive_at(64, 64);
	reap(a.cq, 1);
}

static void start_elsewhere(struct ibv_qp_attr *attr)
{
	attr->sq_psn = mended ? 0 : 0xfffff0;
}

MISTAKE(psn_mismatch, the_psn_is_not_exchanged)
{
	SAYS("sq_psn is 0xfffff0, but its peer expects 0");
	connect_changed(start_elsewhere);
	POST(RDMA_WRITE, .length = 8);
	next_wc(a.cq);
}

static void read_deeply(struct ibv_qp_attr *attr)
{
	attr->max_rd_atomic = mended ? 8 : 11;
}

MISTAKE(too_many_reads, the_peer_takes_fewer_reads)
{
	SAYS("11 reads and atomics outstanding, which is 3 more");
	connect_changed(read_deeply);
	HERE(POST(RDMA_READ, .length = 8));
	reap(a.cq, 1);
}

MISTAKE(wrong_srq, the_srq_number_is_that_of_a_dump)
{
	connect_hosts(&a, &b, IBV_QPT_XRC_SEND);
	receive_at(0, 64);
	if (!mended)
		EQUAL(xrocedv_get_srqn(b.srq, &b.srqn), 0);
	HERE(POST(SEND, .length = 8));
	reap(a.cq, 1);
}

static struct ibv_qp_attr prepare_rtr(void)
{
	struct ibv_qp_attr attr;

	a = open_host('a');
	a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_RC);
	attr = connection_attr(path_between(&a, &a, 1), a.qp->qp_num, ACK_TIMEOUT);
	bring_up_qp(a.qp, &attr, IBV_QPS_INIT);
	attr.qp_state = IBV_QPS_RTR;
	return attr;
}

MISTAKE(bad_call, a_bit_of_the_mask_is_missing)
{
	struct ibv_qp_attr attr = prepare_rtr();
	int mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
		   IBV_QP_MAX_DEST_RD_ATOMIC | (mended ? IBV_QP_MIN_RNR_TIMER : 0);

	SAYS("from INIT to RTR, the mask lacks IBV_QP_MIN_RNR_TIMER\\.$");
	EQUAL(HERE(ibv_modify_qp(a.qp, &attr, mask)), 0);
}

MISTAKE(bad_call, a_path_has_no_grh)
{
	struct ibv_qp_attr attr = prepare_rtr();

	SAYS("ah_attr.is_global is 0");
	attr.ah_attr.is_global = mended;
	HERE(advance_qp(a.qp, &attr, IBV_QPS_RTR, 0));
}

MISTAKE(bad_call, the_gid_index_is_empty)
{
	struct ibv_qp_attr attr = prepare_rtr();

	SAYS("ah_attr.grh.sgid_index is 99, and port 1 has no such GID");
	attr.ah_attr.grh.sgid_index = mended ? attr.ah_attr.grh.sgid_index : 99;
	HERE(advance_qp(a.qp, &attr, IBV_QPS_RTR, 0));
}

MISTAKE(bad_call, a_send_is_posted_before_rts)
{
	struct ibv_qp_attr attr = prepare_rtr();

	SAYS("ibv_post_send.. failed: .* from RTS on");
	b = a;
	advance_qp(a.qp, &attr, IBV_QPS_RTR, 0);
	if (mended)
		advance_qp(a.qp, &attr, IBV_QPS_RTS, 0);
	HERE(POST(RDMA_WRITE, .length = 8, .remote = 8));
}

MISTAKE(bad_call, remote_write_comes_without_local_write)
{
	SAYS("need IBV_ACCESS_LOCAL_WRITE too");
	a = open_host('a');
	HERE(register_with(&a, IBV_ACCESS_REMOTE_WRITE | (mended ? IBV_ACCESS_LOCAL_WRITE : 0)));
}

MISTAKE(bad_call, too_much_inline_data_is_asked_for_and_not_less_afterwards)
{
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1, 2048 } };

	SAYS("max_inline_data is 2048");
	a = open_host('a');
	init.send_cq = a.cq;
	init.recv_cq = a.cq;
	while (!HERE(ibv_create_qp(a.pd, &init)) && mended)
		init.cap.max_inline_data /= 2;
}

MISTAKE(object_in_use, a_pd_goes_before_its_region)
{
	SAYS("it still has 1 user, such as mr [0-9]+ on xr_a");
	a = open_host('a');
	if (mended)
		EQUAL(ibv_dereg_mr(a.mr), 0);
	HERE(ibv_dealloc_pd(a.pd));
}

/* Whatever the kernel refuses for its mask must be explained, and nothing else. */
static void try_mask(enum ibv_qp_type type, enum ibv_qp_state state, int bit)
{
	struct ibv_qp *qp = create_qp(a.pd, a.cq, NULL, type);
	struct ibv_qp_attr attr = connection_attr(path_between(&a, &a, 1), qp->qp_num, ACK_TIMEOUT);

	attr.alt_ah_attr = attr.ah_attr;
	attr.alt_port_num = 1;
	attr.cur_qp_state = state - 1;
	bring_up_qp(qp, &attr, state - 1);
	if (try_to_advance_qp(qp, &attr, state, bit))
		puts("refused");
	EQUAL(ibv_destroy_qp(qp), 0);
}

STEP(every_surplus_bit)
{
	static const enum ibv_qp_type types[] = { IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_XRC_SEND };

	a = open_host('a');
	for (size_t type = 0; type < COUNT(types); type++)
		for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++)
			for (int bit = IBV_QP_CUR_STATE; bit <= IBV_QP_DEST_QPN; bit <<= 1)
				try_mask(types[type], state, bit);
}
