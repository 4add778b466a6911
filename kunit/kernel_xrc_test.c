// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* XRC for a kernel module, through the real RDMA core. */
#include <rdma/xroce.h>

#include "user.h"

struct xrc {
	struct kernel_user *user;
	struct ib_xrcd *xrcd;
	struct ib_cq *cq;	/* the SRQ's, which only the test polls */
	struct ib_srq *srq;
	struct ib_qp *initiator, *target;
};

static void tear_down(struct xrc *xrc)
{
	if (!IS_ERR_OR_NULL(xrc->initiator)) {
		ib_drain_sq(xrc->initiator);
		ib_destroy_qp(xrc->initiator);
	}
	if (!IS_ERR_OR_NULL(xrc->target))
		ib_destroy_qp(xrc->target);
	ib_destroy_srq(xrc->srq);
	ib_free_cq(xrc->cq);
	ib_dealloc_xrcd_user(xrc->xrcd, NULL);
}

static void connect(struct kunit *test, struct ib_qp *qp, const struct ib_qp *peer)
{
	int retries = IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_MAX_QP_RD_ATOMIC;
	bool sends = qp->qp_type == IB_QPT_XRC_INI;
	const int masks[] = {
		[IB_QPS_INIT] = IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS,
		[IB_QPS_RTR] = IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
			       (sends ? 0 : IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER),
		[IB_QPS_RTS] = IB_QP_SQ_PSN | IB_QP_TIMEOUT | IB_QP_ALT_PATH |
			       IB_QP_PATH_MIG_STATE | (sends ? retries : 0),
	};
	struct ib_qp_attr attr = {
		.port_num = 1,
		.ah_attr = xroce_user_path(test, 1),
		.alt_port_num = 2,
		.alt_ah_attr = xroce_user_path(test, 2),
		.path_mig_state = IB_MIG_REARM,
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = peer->qp_num,
		.timeout = 18,
		.alt_timeout = 18,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};

	for (attr.qp_state = IB_QPS_INIT; attr.qp_state <= IB_QPS_RTS; attr.qp_state++)
		KUNIT_EXPECT_EQ(test, 0,
				xroce_modify_qp(qp, &attr, IB_QP_STATE | masks[attr.qp_state]));
}

static bool set_up(struct kunit *test, struct xrc *xrc)
{
	struct kernel_user *user = test->priv;
	struct ib_srq_init_attr srq = { .attr = { 4, 1 }, .srq_type = IB_SRQT_XRC };
	struct ib_qp_init_attr init = {
		.qp_type = IB_QPT_XRC_INI,
		.send_cq = user->cq,
		.cap = { .max_send_wr = 4, .max_send_sge = 1 },
	};

	*xrc = (struct xrc){ user, ib_alloc_xrcd_user(user->ibdev, NULL, NULL) };
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, xrc->xrcd);
	xrc->cq = ib_alloc_cq(user->ibdev, NULL, 4, 0, IB_POLL_DIRECT);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, xrc->cq);
	srq.ext.cq = xrc->cq;
	srq.ext.xrc.xrcd = xrc->xrcd;
	xrc->srq = ib_create_srq(user->pd, &srq);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, xrc->srq);
	xrc->initiator = ib_create_qp(user->pd, &init);
	xrc->target = ib_create_qp(user->pd, &(struct ib_qp_init_attr){
		.qp_type = IB_QPT_XRC_TGT, .xrcd = xrc->xrcd,
	});
	if (IS_ERR(xrc->initiator) || IS_ERR(xrc->target)) {
		KUNIT_FAIL(test, "cannot make the QPs: %pe, %pe", xrc->initiator, xrc->target);
		return false;
	}
	connect(test, xrc->initiator, xrc->target);
	connect(test, xrc->target, xrc->initiator);
	return true;
}

/* The receive's completion stays in its CQ. */
static void send(struct kunit *test, struct xrc *xrc, char value)
{
	struct kernel_user *user = xrc->user;
	u32 key = user->pd->local_dma_lkey;
	struct ib_sge from = { (uintptr_t)user->sent, sizeof(user->sent), key };
	struct ib_sge to = { (uintptr_t)user->received, from.length, key };
	struct ib_send_wr wr = {
		.wr_cqe = &user->cqe, .sg_list = &from, .num_sge = 1, .opcode = IB_WR_SEND,
		.send_flags = IB_SEND_SIGNALED,
	};
	struct ib_recv_wr recv = { .sg_list = &to, .num_sge = 1 };

	memset(user->sent, value, sizeof(user->sent));
	KUNIT_EXPECT_EQ(test, ib_post_srq_recv(xrc->srq, &recv, NULL), 0);
	KUNIT_EXPECT_EQ(test, ib_post_send(xrc->initiator, &wr, NULL), -EINVAL);
	KUNIT_EXPECT_EQ(test, xroce_post_xrc_send(user->qp, 1, &wr, NULL), -EINVAL);
	KUNIT_EXPECT_EQ(test, xroce_post_xrc_send(xrc->initiator, xrc->srq->ext.xrc.srq_num, &wr,
						  NULL), 0);
	KUNIT_EXPECT_TRUE(test, wait_for_completion_timeout(&user->completed, PATIENCE));
	KUNIT_EXPECT_MEMEQ(test, user->received, user->sent, sizeof(user->sent));
}

static void expect_receive(struct kunit *test, struct xrc *xrc, u32 port)
{
	struct ib_wc wc = {};

	KUNIT_EXPECT_EQ(test, ib_poll_cq(xrc->cq, 1, &wc), 1);
	KUNIT_EXPECT_EQ(test, wc.status, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, wc.src_qp, xrc->srq->ext.xrc.srq_num);
	KUNIT_EXPECT_EQ(test, wc.port_num, port);
	KUNIT_EXPECT_PTR_EQ(test, wc.qp, xrc->target);
}

static void a_module_sends_across_a_migration(struct kunit *test)
{
	struct ib_qp_attr attr = { .path_mig_state = IB_MIG_MIGRATED };
	struct xrc xrc;

	if (set_up(test, &xrc)) {
		send(test, &xrc, 1);
		expect_receive(test, &xrc, 1);
		KUNIT_EXPECT_EQ(test, ib_modify_qp(xrc.initiator, &attr, IB_QP_PATH_MIG_STATE), 0);
		send(test, &xrc, 2);
		expect_receive(test, &xrc, 2);
		KUNIT_EXPECT_EQ(test, xrc.user->successes, 2);
	}
	tear_down(&xrc);
}

static void a_completion_outlives_its_target(struct kunit *test)
{
	struct xrc xrc;

	if (set_up(test, &xrc)) {
		send(test, &xrc, 1);
		KUNIT_EXPECT_EQ(test, ib_destroy_qp(xrc.target), 0);
		xrc.target = NULL;
		expect_receive(test, &xrc, 1);
	}
	tear_down(&xrc);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_SLOW(a_module_sends_across_a_migration),
	KUNIT_CASE_SLOW(a_completion_outlives_its_target),
	{}
};

static struct kunit_suite kernel_xrc_suite = {
	.name = "xroce_kernel_xrc",
	.init = xroce_user_set_up,
	.exit = xroce_user_tear_down,
	.test_cases = cases,
};

kunit_test_suite(kernel_xrc_suite);
