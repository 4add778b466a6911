// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Wrong arguments get the errno or the status that the manual gives, and change nothing. */
#include "harness.h"
#include "xrocedv.h"

static struct ibv_qp *try_qp(struct host *host, struct ibv_qp_cap cap)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = IBV_QPT_RC, .send_cq = host->cq, .recv_cq = host->cq, .cap = cap,
	};

	return ibv_create_qp(host->pd, &attr);
}

static struct ibv_srq *try_srq(struct host *host, uint32_t max_wr, uint32_t max_sge)
{
	return ibv_create_srq(host->pd, &(struct ibv_srq_init_attr){ .attr = { max_wr, max_sge } });
}

TEST(the_limits_that_the_device_reports_hold)
{
	struct host a = open_host('a');
	struct ibv_device_attr limits;
	uint32_t wr, sge;

	CHECK(xrocedv_is_supported(a.context->device));
	EQUAL(ibv_query_device(a.context, &limits), 0);
	EQUAL(limits.phys_port_cnt, 2);
	EQUAL(limits.device_cap_flags,
	      IBV_DEVICE_BAD_PKEY_CNTR | IBV_DEVICE_BAD_QKEY_CNTR | IBV_DEVICE_AUTO_PATH_MIG |
	      IBV_DEVICE_CHANGE_PHY_PORT | IBV_DEVICE_UD_AV_PORT_ENFORCE |
	      IBV_DEVICE_CURR_QP_STATE_MOD | IBV_DEVICE_PORT_ACTIVE_EVENT |
	      IBV_DEVICE_SYS_IMAGE_GUID | IBV_DEVICE_RC_RNR_NAK_GEN | IBV_DEVICE_SRQ_RESIZE |
	      IBV_DEVICE_MEM_WINDOW | IBV_DEVICE_XRC | IBV_DEVICE_MEM_MGT_EXTENSIONS |
	      IBV_DEVICE_MEM_WINDOW_TYPE_2B);
	wr = limits.max_qp_wr;
	sge = limits.max_sge;

	CHECK(try_qp(&a, (struct ibv_qp_cap){ wr, wr, 1, 1, 0 }));
	CHECK(try_qp(&a, (struct ibv_qp_cap){ 1, 1, sge, sge, 512 }));
	FAILS(try_qp(&a, (struct ibv_qp_cap){ wr + 1, 1, 1, 1, 0 }), EINVAL);
	FAILS(try_qp(&a, (struct ibv_qp_cap){ 1, wr + 1, 1, 1, 0 }), EINVAL);
	FAILS(try_qp(&a, (struct ibv_qp_cap){ 1, 1, sge + 1, 1, 0 }), EINVAL);
	FAILS(try_qp(&a, (struct ibv_qp_cap){ 1, 1, 1, sge + 1, 0 }), EINVAL);
	FAILS(try_qp(&a, (struct ibv_qp_cap){ 1, 1, 1, 1, 513 }), EINVAL);

	CHECK(try_srq(&a, limits.max_srq_wr, 1) && try_srq(&a, 1, limits.max_srq_sge));
	FAILS(try_srq(&a, limits.max_srq_wr + 1, 1), EINVAL);
	FAILS(try_srq(&a, 1, limits.max_srq_sge + 1), EINVAL);

	CHECK(ibv_create_cq(a.context, limits.max_cqe, NULL, NULL, 0));
	FAILS(ibv_create_cq(a.context, limits.max_cqe + 1, NULL, NULL, 0), EINVAL);
	FAILS(ibv_create_cq(a.context, 0, NULL, NULL, 0), EINVAL);
	FAILS(ibv_create_cq(a.context, 1, NULL, NULL, a.context->num_comp_vectors), EINVAL);
	EQUAL(ibv_query_port(a.context, 3, &(struct ibv_port_attr){}), EINVAL);
}

TEST(bad_registrations_are_refused)
{
	static const char constant[4096] = "read-only";
	struct host a = open_host('a');

	FAILS(ibv_reg_mr(a.pd, a.memory, 8, IBV_ACCESS_REMOTE_WRITE), EINVAL);
	FAILS(ibv_reg_mr(a.pd, a.memory, 0, IBV_ACCESS_ON_DEMAND), EINVAL);
	FAILS(ibv_reg_mr(a.pd, a.memory, SIZE_MAX, IBV_ACCESS_ON_DEMAND), EINVAL);
	FAILS(ibv_reg_mr(a.pd, NULL, SIZE_MAX, IBV_ACCESS_ON_DEMAND | IBV_ACCESS_HUGETLB), EINVAL);
	FAILS(ibv_reg_mr(a.pd, (void *)4096, 8, 0), EFAULT);
	FAILS(ibv_reg_mr(a.pd, (void *)constant, 8, IBV_ACCESS_LOCAL_WRITE), EFAULT);
	CHECK(ibv_reg_mr(a.pd, (void *)constant, 8, IBV_ACCESS_REMOTE_READ));
}

TEST(objects_in_use_are_not_destroyed)
{
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_XRC_SEND);
	EQUAL(ibv_dealloc_pd(a.pd), EBUSY);
	EQUAL(ibv_destroy_cq(a.cq), EBUSY);
	EQUAL(ibv_close_xrcd(b.xrcd), EBUSY);
	EQUAL(post_send(&a, &b, (struct ibv_send_wr){ .opcode = IBV_WR_RDMA_WRITE }, 0), 0);
	expect_completion(&a, 0, IBV_WC_SUCCESS);

	EQUAL(ibv_destroy_qp(b.qp), 0);
	EQUAL(ibv_destroy_srq(b.srq), 0);
	EQUAL(ibv_close_xrcd(b.xrcd), 0);
	EQUAL(ibv_destroy_cq(b.cq), 0);
	EQUAL(ibv_dereg_mr(b.mr), 0);
	EQUAL(ibv_dealloc_pd(b.pd), 0);
	EQUAL(ibv_close_device(b.context), 0);
}

static void expect_refused(struct ibv_qp *qp, struct ibv_qp_attr attr, int mask, int err)
{
	struct ibv_qp_attr before = query_qp(qp), after;

	/* Each of these would show in a query. */
	attr.min_rnr_timer = 3;
	EQUAL(ibv_modify_qp(qp, &attr, mask | IBV_QP_MIN_RNR_TIMER), err);
	after = query_qp(qp);
	EQUAL(after.min_rnr_timer, before.min_rnr_timer);
	EQUAL(after.qp_state, before.qp_state);
	EQUAL(after.path_mig_state, before.path_mig_state);
	EQUAL(after.alt_port_num, before.alt_port_num);
}

TEST(a_bad_alternate_path_changes_nothing)
{
	int mask = IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE;
	struct ibv_qp_attr good, bad;
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	good = (struct ibv_qp_attr){
		.alt_ah_attr = path_between(&a, &b, 2), .alt_port_num = 2, .alt_timeout = 9,
		.path_mig_state = IBV_MIG_REARM,
	};
	expect_refused(a.qp, good, IBV_QP_PATH_MIG_STATE, EINVAL);

	bad = good;
	bad.alt_port_num = 1;
	expect_refused(a.qp, bad, mask, EINVAL);
	bad.alt_port_num = 3;
	bad.alt_ah_attr.port_num = 3;
	expect_refused(a.qp, bad, mask, EINVAL);
	bad = good;
	bad.alt_ah_attr.is_global = 0;
	expect_refused(a.qp, bad, mask, EINVAL);
	bad = good;
	bad.alt_ah_attr.grh.sgid_index = 200;
	expect_refused(a.qp, bad, mask, ENODATA);
	bad = good;
	bad.alt_ah_attr.grh.dgid = b.address[0].gid;
	expect_refused(a.qp, bad, mask, EINVAL);
	bad = good;
	bad.alt_ah_attr.grh.dgid.raw[3] = 9;
	expect_refused(a.qp, bad, mask, ENETUNREACH);
	bad = good;
	bad.path_mig_state = 256 + IBV_MIG_REARM;
	expect_refused(a.qp, bad, mask, EINVAL);
	bad.qp_state = IBV_QPS_RTR;
	expect_refused(a.qp, bad, IBV_QP_STATE, EINVAL);

	good.alt_ah_attr.grh.hop_limit = 1;
	EQUAL(ibv_modify_qp(a.qp, &good, mask), 0);
	good = query_qp(a.qp);
	EQUAL(good.path_mig_state, IBV_MIG_REARM);
	EQUAL(good.alt_timeout, 9);
	EQUAL(good.alt_ah_attr.grh.hop_limit, 64);
	CHECK(!memcmp(&good.alt_ah_attr.grh.dgid, &b.address[1].gid, sizeof(union ibv_gid)));
}

TEST(a_bad_post_is_refused_at_once)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND };
	struct ibv_sge sge[5] = {};
	struct host a, b, idle;
	struct ibv_wc wc;

	connect_hosts(&a, &b, IBV_QPT_RC);
	idle = a;
	idle.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_RC);
	EQUAL(post_send(&idle, &b, wr, 0), EINVAL);
	EQUAL(post_recv(&idle, 0, sge[0]), EINVAL);

	EQUAL(post_send(&a, &b, (struct ibv_send_wr){ .opcode = IBV_WR_TSO }, 0), EINVAL);
	EQUAL(post_send(&a, &b, (struct ibv_send_wr){ .sg_list = sge, .num_sge = 5 }, 0), EINVAL);
	EQUAL(post_send(&a, &b, (struct ibv_send_wr){ .sg_list = sge, .num_sge = -1 }, 0), EINVAL);
	sge[0] = sge_at(&a, 0, query_qp(a.qp).cap.max_inline_data + 1);
	EQUAL(post_send(&a, &b, (struct ibv_send_wr){
		.sg_list = sge, .num_sge = 1, .send_flags = IBV_SEND_INLINE }, 0), EINVAL);
	EQUAL(ibv_poll_cq(a.cq, 1, &wc), 0);

	/* Without receives, these wait. */
	for (wr.wr_id = 0; wr.wr_id <= QUEUE_DEPTH; wr.wr_id++)
		EQUAL(post_send(&a, &b, wr, 0), wr.wr_id < QUEUE_DEPTH ? 0 : ENOMEM);
	for (int i = 0; i <= QUEUE_DEPTH; i++)
		EQUAL(post_recv(&a, i, sge[0]), i < QUEUE_DEPTH ? 0 : ENOMEM);
	for (int i = 0; i < QUEUE_DEPTH; i++) {
		EQUAL(post_recv(&b, i, sge[0]), 0);
		expect_completion(&a, i, IBV_WC_SUCCESS);
	}
}

TEST(a_wrong_rkey_fails_both_ends_and_later_posts_are_flushed)
{
	struct ibv_send_wr wr = { .wr_id = 1, .opcode = IBV_WR_RDMA_WRITE, .num_sge = 1 };
	struct ibv_sge sge;
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	sge = sge_at(&a, 0, 8);
	wr.sg_list = &sge;
	a.memory[0] = 1;
	b.mr->rkey ^= 1;
	EQUAL(post_send(&a, &b, wr, 0), 0);
	EQUAL(expect_completion(&a, 1, IBV_WC_REM_ACCESS_ERR).opcode, IBV_WC_RDMA_WRITE);
	CHECK(expect_event(&b, IBV_EVENT_QP_ACCESS_ERR).element.qp == b.qp);
	EQUAL(b.memory[0], 0);
	EQUAL(query_qp(a.qp).qp_state, IBV_QPS_ERR);

	EQUAL(post_send(&a, &b, wr, 0), 0);
	expect_completion(&a, 1, IBV_WC_WR_FLUSH_ERR);
	EQUAL(post_recv(&b, 2, sge_at(&b, 0, 8)), 0);
	EQUAL(expect_completion(&b, 2, IBV_WC_WR_FLUSH_ERR).opcode, IBV_WC_RECV);
	EQUAL(ibv_destroy_qp(b.qp), 0);
}
