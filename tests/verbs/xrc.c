// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* XRC within one process: domains, refusals, RNR and invalidation. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "harness.h"

TEST(a_file_names_one_domain)
{
	struct ibv_xrcd_init_attr attr = {
		.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
		.fd = fileno(tmpfile()),
	};
	struct ibv_context *context = open_device("xr_b");
	struct ibv_xrcd *first, *again;
	struct ibv_qp *target;

	CHECK(!ibv_open_xrcd(context, &attr));
	first = open_xrcd(context, attr.fd);
	target = create_xrc_target(first);
	again = ibv_open_xrcd(open_device("xr_b"), &attr);
	CHECK(again && open_xrc_target(again, target->qp_num));
	FAILS(open_xrc_target(open_xrcd(context, fileno(tmpfile())), target->qp_num), EINVAL);
	attr.oflags = O_CREAT | O_EXCL;
	FAILS(ibv_open_xrcd(context, &attr), EINVAL);
	EQUAL(ibv_close_xrcd(first), EBUSY);
}

TEST(no_domain_reaches_anothers_memory)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE, .num_sge = 1 };
	struct host a, b, stranger = open_host('b');
	struct ibv_sge sge;

	connect_hosts(&a, &b, IBV_QPT_XRC_SEND);
	become_target(&stranger, -1);
	sge = sge_at(&a, 0, 1);
	wr.sg_list = &sge;
	a.memory[0] = 1;

	/* With its right key and address: through its SRQ, through none, and through b's. */
	for (int i = 0; i < 3; i++) {
		if (i)
			stranger.srqn = i == 1 ? 0xabcdef : b.srqn;
		EQUAL(post_send(&a, &stranger, wr, 0), 0);
		expect_completion(&a, 0, i < 2 ? IBV_WC_REM_INV_REQ_ERR : IBV_WC_REM_ACCESS_ERR);
		expect_qp_event(&b, IBV_EVENT_QP_ACCESS_ERR);
		EQUAL(query_qp(a.qp).qp_state, IBV_QPS_ERR);
		EQUAL(query_qp(b.qp).qp_state, IBV_QPS_ERR);
		reconnect_qps(&a, &b);
	}
	EQUAL(stranger.memory[0], 0);
	expect_no_event(&stranger);
}

TEST(an_empty_xrc_srq_makes_the_sender_wait_or_give_up)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND };
	struct ibv_qp_attr attr = { .rnr_retry = 2 };
	struct host a, b;
	struct ibv_wc wc;

	connect_hosts(&a, &b, IBV_QPT_XRC_SEND);
	EQUAL(post_send(&a, &b, wr, 0), 0);
	usleep(QUIET * 1000);
	EQUAL(ibv_poll_cq(a.cq, 1, &wc), 0);
	EQUAL(post_recv(&b, 1, sge_at(&b, 0, 8)), 0);
	expect_completion(&a, 0, IBV_WC_SUCCESS);
	EQUAL(expect_completion(&b, 1, IBV_WC_SUCCESS).src_qp, b.srqn);

	set_state(a.qp, IBV_QPS_SQD);
	EQUAL(ibv_modify_qp(a.qp, &attr, IBV_QP_RNR_RETRY), 0);
	set_state(a.qp, IBV_QPS_RTS);
	EQUAL(post_send(&a, &b, wr, 0), 0);
	expect_completion(&a, 0, IBV_WC_RNR_RETRY_EXC_ERR);
	EQUAL(query_qp(b.qp).qp_state, IBV_QPS_RTS);
}

TEST(an_xrc_send_invalidates_a_window)
{
	struct ibv_send_wr *bad, wr = { .opcode = IBV_WR_BIND_MW, .send_flags = IBV_SEND_SIGNALED };
	struct host a, b, binder, through;
	struct ibv_mr *region, key;
	struct ibv_sge sge;
	struct ibv_mw *mw;
	struct ibv_wc wc;

	/* A target has no send queue, so another QP of the SRQ's PD binds the window. */
	connect_hosts(&a, &b, IBV_QPT_XRC_SEND);
	binder = b;
	binder.qp = create_qp(b.pd, b.cq, NULL, IBV_QPT_XRC_SEND);
	connect_qp(binder.qp, path_between(&b, &a, 1), 0, ACK_TIMEOUT);
	region = ibv_reg_mr(b.pd, b.memory, 64, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND);
	mw = ibv_alloc_mw(b.pd, IBV_MW_TYPE_2);
	CHECK(region && mw);
	key.rkey = ibv_inc_rkey(mw->rkey);
	wr.bind_mw.mw = mw;
	wr.bind_mw.rkey = key.rkey;
	wr.bind_mw.bind_info = (struct ibv_mw_bind_info){
		region, (uintptr_t)b.memory, 8, IBV_ACCESS_REMOTE_WRITE
	};
	EQUAL(ibv_post_send(binder.qp, &wr, &bad), 0);
	EQUAL(expect_completion(&b, 0, IBV_WC_SUCCESS).opcode, IBV_WC_BIND_MW);
	EQUAL(ibv_dereg_mr(region), EBUSY);

	through = b;
	through.mr = &key;
	sge = sge_at(&a, 0, 1);
	wr = (struct ibv_send_wr){ .opcode = IBV_WR_RDMA_WRITE, .sg_list = &sge, .num_sge = 1 };
	a.memory[0] = 1;
	EQUAL(post_send(&a, &through, wr, 0), 0);
	expect_completion(&a, 0, IBV_WC_SUCCESS);

	EQUAL(post_recv(&b, 1, sge_at(&b, 100, 8)), 0);
	EQUAL(post_send(&a, &b, (struct ibv_send_wr){
		.opcode = IBV_WR_SEND_WITH_INV, .invalidate_rkey = key.rkey }, 0), 0);
	expect_completion(&a, 0, IBV_WC_SUCCESS);
	wc = expect_completion(&b, 1, IBV_WC_SUCCESS);
	EQUAL(wc.wc_flags, IBV_WC_WITH_INV);
	EQUAL(wc.invalidated_rkey, key.rkey);

	a.memory[0] = 2;
	EQUAL(post_send(&a, &through, wr, 0), 0);
	expect_completion(&a, 0, IBV_WC_REM_ACCESS_ERR);
	EQUAL(b.memory[0], 1);
	EQUAL(ibv_dereg_mr(region), 0);
	EQUAL(ibv_dealloc_mw(mw), 0);
}
