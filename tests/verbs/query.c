// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What queries and failed completions say. */
#include "harness.h"

static struct ibv_qp_attr unusual_attr(const struct host *host, const struct host *peer)
{
	struct ibv_ah_attr path = path_between(host, peer, 1);
	struct ibv_qp_attr attr = connection_attr(path, peer->qp->qp_num, 17);

	attr.qp_access_flags = IBV_ACCESS_REMOTE_READ;
	attr.path_mtu = IBV_MTU_512;
	attr.sq_psn = 0xfffffe;
	attr.rq_psn = 0xfffffe;
	attr.max_rd_atomic = 3;
	attr.max_dest_rd_atomic = 5;
	attr.min_rnr_timer = 9;
	attr.retry_cnt = 6;
	attr.rnr_retry = 4;
	attr.ah_attr.sl = 2;
	attr.ah_attr.grh.traffic_class = 0x20;
	attr.ah_attr.grh.flow_label = 0x12345;
	attr.alt_ah_attr = path_between(host, peer, 2);
	attr.alt_ah_attr.grh.traffic_class = 0x40;
	attr.alt_port_num = 2;
	attr.alt_timeout = 18;
	return attr;
}

static void expect_attr(struct ibv_qp *qp, const struct ibv_qp_attr *want)
{
	struct ibv_qp_attr got = query_qp(qp);

	EQUAL(got.qp_state, want->qp_state);
	EQUAL(got.cur_qp_state, want->qp_state);
	EQUAL(got.path_mig_state, want->path_mig_state);
	EQUAL(got.qp_access_flags, want->qp_access_flags);
	EQUAL(got.path_mtu, want->path_mtu);
	EQUAL(got.dest_qp_num, want->dest_qp_num);
	EQUAL(got.sq_psn, want->sq_psn);
	EQUAL(got.rq_psn, want->rq_psn);
	EQUAL(got.max_rd_atomic, want->max_rd_atomic);
	EQUAL(got.max_dest_rd_atomic, want->max_dest_rd_atomic);
	EQUAL(got.min_rnr_timer, want->min_rnr_timer);
	EQUAL(got.retry_cnt, want->retry_cnt);
	EQUAL(got.rnr_retry, want->rnr_retry);
	EQUAL(got.timeout, want->timeout);
	EQUAL(got.alt_timeout, want->alt_timeout);
	EQUAL(got.port_num, want->port_num);
	EQUAL(got.alt_port_num, want->alt_port_num);
	expect_path(got.ah_attr, want->ah_attr);
	expect_path(got.alt_ah_attr, want->alt_ah_attr);
}

TEST(a_query_tells_the_truth_from_reset_to_reset)
{
	struct host a = open_host('a'), b = open_host('b');
	struct ibv_qp_attr want, peer, bad;

	create_qps(&a, &b, IBV_QPT_RC);
	for (int life = 0; life < 2; life++) {
		expect_attr(a.qp, &(struct ibv_qp_attr){});
		want = unusual_attr(&a, &b);
		peer = unusual_attr(&b, &a);
		for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++) {
			advance_qp(a.qp, &want, state, state == IBV_QPS_RTR ? IBV_QP_ALT_PATH : 0);
			advance_qp(b.qp, &peer, state, state == IBV_QPS_RTR ? IBV_QP_ALT_PATH : 0);
		}
		expect_attr(a.qp, &want);

		/* Five packets each. */
		transfer(&a, &b);
		transfer(&b, &a);
		transfer(&b, &a);
		want.sq_psn = 3;
		want.rq_psn = 8;
		bad = connection_attr(path_between(&a, &b, 2), 0, 1);
		bad.alt_ah_attr = path_between(&a, &b, 1);
		bad.alt_port_num = 1;
		bad.path_mig_state = IBV_MIG_REARM;
		bad.min_rnr_timer = 32;
		EQUAL(ibv_modify_qp(a.qp, &bad, IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE |
						IBV_QP_ACCESS_FLAGS | IBV_QP_MIN_RNR_TIMER),
		      EINVAL);
		expect_attr(a.qp, &want);

		set_migration(a.qp, IBV_MIG_REARM);
		set_migration(b.qp, IBV_MIG_REARM);
		wait_until_armed(b.qp);
		set_migration(b.qp, IBV_MIG_MIGRATED);
		expect_migration(&a, 2);
		bad = want;
		want.ah_attr = bad.alt_ah_attr;
		want.alt_ah_attr = bad.ah_attr;
		want.timeout = bad.alt_timeout;
		want.alt_timeout = bad.timeout;
		want.port_num = 2;
		want.alt_port_num = 1;
		expect_attr(a.qp, &want);

		set_state(a.qp, IBV_QPS_RESET);
		set_state(b.qp, IBV_QPS_RESET);
	}
}

TEST(the_inline_size_that_create_returns_is_the_real_one)
{
	struct host a = open_host('a'), b = open_host('b');
	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_RC, .send_cq = a.cq, .recv_cq = a.cq, .cap = { 1, 1, 1, 1, 70 },
	};
	struct ibv_sge sge;
	struct ibv_send_wr wr = {
		.opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_INLINE,
		.sg_list = &sge, .num_sge = 1,
	};

	create_qps(&a, &b, IBV_QPT_RC);
	a.qp = ibv_create_qp(a.pd, &init);
	CHECK(a.qp && init.cap.max_inline_data >= 70);
	EQUAL(query_qp(a.qp).cap.max_inline_data, init.cap.max_inline_data);
	connect_qps(&a, &b, ACK_TIMEOUT);

	memset(a.memory, 7, 1024);
	sge = sge_at(&a, 0, init.cap.max_inline_data + 1);
	EQUAL(post_send(&a, &b, wr, 0), EINVAL);
	sge.length--;
	EQUAL(post_send(&a, &b, wr, 0), 0);
	expect_completion(&a, 0, IBV_WC_SUCCESS);
	EQUAL(strlen((char *)b.memory), sge.length);
}

static void expect_failure(struct host *host, uint64_t id, enum ibv_wc_status status,
			   enum ibv_wc_opcode opcode)
{
	struct ibv_wc wc = expect_completion(host, id, status);

	EQUAL(wc.opcode, opcode);
	EQUAL(wc.qp_num, host->qp->qp_num);
}

/* The first send is too long for its receive, and all that follows is flushed. */
static void fail_everything(struct host *a, struct host *b)
{
	static const enum ibv_wc_opcode completions[] = {
		[IBV_WR_RDMA_WRITE] = IBV_WC_RDMA_WRITE,
		[IBV_WR_RDMA_WRITE_WITH_IMM] = IBV_WC_RDMA_WRITE,
		[IBV_WR_SEND] = IBV_WC_SEND,
		[IBV_WR_SEND_WITH_IMM] = IBV_WC_SEND,
		[IBV_WR_RDMA_READ] = IBV_WC_RDMA_READ,
		[IBV_WR_ATOMIC_CMP_AND_SWP] = IBV_WC_COMP_SWAP,
		[IBV_WR_ATOMIC_FETCH_AND_ADD] = IBV_WC_FETCH_ADD,
		[IBV_WR_LOCAL_INV] = IBV_WC_LOCAL_INV,
	};
	struct ibv_sge sge = sge_at(a, 0, 8);
	struct ibv_send_wr wr = {
		.wr_id = 99, .opcode = IBV_WR_SEND, .sg_list = &sge, .num_sge = 1,
	};

	connect_qps(a, b, ACK_TIMEOUT);
	EQUAL(post_recv(b, 50, sge_at(b, 0, 7)), 0);
	EQUAL(post_recv(b, 51, sge_at(b, 0, 7)), 0);
	EQUAL(post_send(a, b, wr, 0), 0);
	for (wr.opcode = 0; wr.opcode <= IBV_WR_LOCAL_INV; wr.opcode++) {
		wr.wr_id = wr.opcode;
		EQUAL(post_send(a, b, wr, 0), 0);
	}

	expect_failure(a, 99, IBV_WC_REM_INV_REQ_ERR, IBV_WC_SEND);
	for (int i = 0; i <= IBV_WR_LOCAL_INV; i++)
		expect_failure(a, i, IBV_WC_WR_FLUSH_ERR, completions[i]);
	expect_failure(b, 50, IBV_WC_LOC_LEN_ERR, IBV_WC_RECV);
	if (!b->srq)
		expect_failure(b, 51, IBV_WC_WR_FLUSH_ERR, IBV_WC_RECV);
}

TEST(failed_and_flushed_completions_say_what_they_were)
{
	struct host a = open_host('a'), b = open_host('b');

	create_qps(&a, &b, IBV_QPT_RC);
	fail_everything(&a, &b);
	create_qps(&a, &b, IBV_QPT_XRC_SEND);
	fail_everything(&a, &b);

	a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_RC);
	use_plain_srq(&b);
	fail_everything(&a, &b);
}
