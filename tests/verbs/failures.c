// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a program sees of the injection rules for its calls and its work requests. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <rdma/xroce-error.h>
#include <rdma/xroce-inject.h>

#include "harness.h"
#include "xrocedv.h"

#define VERB(constant, name, flags)	" " #name

static void clear_rules(void)
{
	XROCE("inject clear");
}

static const char *objects(void)
{
	return output_of("rdma -dd resource show qp link xr_a");
}

/* Each verb fails once, and then works with the same arguments. */
#define MAKES(call)	({ FAILS(call, EXDEV); typeof(call) made = call; CHECK(made); made; })
#define RETURNS(call)	({ EQUAL(call, EXDEV); EQUAL(call, 0); })

static int rereg(struct ibv_mr *mr)
{
	return ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, 0) ? errno : 0;
}

static void fail_memory_verbs(struct host *a)
{
	int access = IBV_ACCESS_ON_DEMAND, fd = make_udmabuf(4096, 0);
	struct ibv_modify_cq_attr moderation = { .attr_mask = IBV_CQ_ATTR_MODERATE };
	struct ibv_parent_domain_init_attr parent = { .pd = a->pd };
	struct ibv_alloc_dm_attr size = { .length = 64 };
	struct ibv_sge sge = sge_at(a, 0, 1);
	struct ibv_dm *dm;
	struct ibv_td *td;

	sge.lkey = ibv_reg_mr(a->pd, a->memory, 1, access)->lkey;
	RETURNS(ibv_advise_mr(a->pd, IBV_ADVISE_MR_ADVICE_PREFETCH, 0, &sge, 1));
	MAKES(ibv_reg_dmabuf_mr(a->pd, 0, 1, 0, fd, 0));
	MAKES(ibv_alloc_null_mr(a->pd));
	dm = MAKES(ibv_alloc_dm(a->context, &size));
	RETURNS(ibv_memcpy_to_dm(dm, 0, a->memory, 4));
	RETURNS(ibv_memcpy_from_dm(a->memory, dm, 0, 4));
	ibv_unimport_dm(MAKES(ibv_import_dm(a->context, dm->handle)));
	EQUAL(ibv_dereg_mr(MAKES(ibv_reg_dm_mr(a->pd, dm, 0, 4, IBV_ACCESS_ZERO_BASED))), 0);
	RETURNS(ibv_free_dm(dm));
	td = MAKES(ibv_alloc_td(a->context, &(struct ibv_td_init_attr){}));
	RETURNS(ibv_dealloc_td(td));
	MAKES(ibv_alloc_parent_domain(a->context, &parent));
	MAKES(ibv_import_device(dup(a->context->cmd_fd)));
	MAKES(ibv_import_pd(a->context, a->pd->handle));
	MAKES(ibv_import_mr(a->pd, a->mr->handle));
	RETURNS(ibv_modify_cq(a->cq, &moderation));
	RETURNS(ibv_modify_qp_rate_limit(a->qp, &(struct ibv_qp_rate_limit_attr){}));
}

TEST(slow_each_verb_fails_on_demand_and_changes_nothing)
{
	struct ibv_xrcd_init_attr xrcd_attr = { 3, -1, O_CREAT };
	union ibv_gid group = { .raw = { 0xff, 0x0e, [15] = 1 } };
	struct ibv_srq_init_attr srq_attr = { .attr = { 4, 1, 0 } };
	struct ibv_qp_attr to_error = { .qp_state = IBV_QPS_ERR };
	struct ibv_qp_open_attr open = { .comp_mask = 11, .qp_type = IBV_QPT_XRC_RECV };
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_UD };
	struct ibv_recv_wr recv = {}, *bad;
	struct ibv_device_attr device;
	struct ibv_port_attr port;
	struct ibv_ah_attr path;
	struct ibv_qp_attr attr;
	struct ibv_xrcd *xrcd;
	struct ibv_srq *srq;
	const char *before;
	struct host a, b;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	struct ibv_mw *mw;
	struct ibv_ah *ah;
	struct ibv_qp *qp;
	struct ibv_wc wc;
	uint32_t number;

	connect_hosts(&a, &b, IBV_QPT_RC);
	path = path_between(&a, &b, 1);
	a.xrcd = open_xrcd(a.context, -1);
	open.xrcd = a.xrcd;
	open.qp_num = create_xrc_target(a.xrcd)->qp_num;
	srq = create_xrc_srq(a.xrcd, a.pd, a.cq);
	qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_UD);
	start_datagram_qp(qp, 1);
	atexit(clear_rules);
	RUN("for verb in %s; do xroce inject xr_a fail $verb EXDEV count 1 || exit; done",
	    XROCE_VERBS(VERB));

	before = objects();
	EQUAL(post_send(&a, &b, (struct ibv_send_wr){}, 0), EXDEV);
	EQUAL(post_recv(&a, 0, sge_at(&a, 0, 1)), EXDEV);
	EQUAL(ibv_modify_qp(a.qp, &to_error, IBV_QP_STATE), EXDEV);
	EQUAL(ibv_destroy_qp(a.qp), EXDEV);
	EQUAL(ibv_poll_cq(a.cq, 1, &wc), -EXDEV);
	EQUAL(strcmp(objects(), before), 0);

	MAKES(ibv_open_device(a.context->device));
	RETURNS(ibv_query_device(a.context, &device));
	RETURNS(ibv_query_port(a.context, 1, &port));
	RETURNS(ibv_query_qp(a.qp, &attr, 0, &(struct ibv_qp_init_attr){}));
	RETURNS(ibv_req_notify_cq(a.cq, 0));
	RETURNS(ibv_get_srq_num(srq, &number));
	RETURNS(ibv_attach_mcast(qp, &group, 0));
	RETURNS(ibv_detach_mcast(qp, &group, 0));
	MAKES(ibv_open_qp(a.context, &open));
	pd = MAKES(ibv_alloc_pd(a.context));
	xrcd = MAKES(ibv_open_xrcd(a.context, &xrcd_attr));
	mr = MAKES(ibv_reg_mr(pd, a.memory, 1, IBV_ACCESS_LOCAL_WRITE));
	mw = MAKES(ibv_alloc_mw(pd, IBV_MW_TYPE_1));
	ah = MAKES(ibv_create_ah(pd, &path));
	cq = MAKES(ibv_create_cq(a.context, 1, NULL, NULL, 0));
	srq = MAKES(ibv_create_srq(pd, &srq_attr));
	init.send_cq = a.cq;
	init.recv_cq = a.cq;
	MAKES(ibv_create_qp(a.pd, &init));
	EQUAL(ibv_bind_mw(a.qp, mw, &(struct ibv_mw_bind){ .bind_info.mr = mr }), EXDEV);
	RETURNS(rereg(mr));
	RETURNS(ibv_resize_cq(cq, 8));
	RETURNS(ibv_modify_srq(srq, &srq_attr.attr, IBV_SRQ_LIMIT));
	RETURNS(ibv_query_srq(srq, &srq_attr.attr));
	RETURNS(ibv_post_srq_recv(srq, &recv, &bad));
	RETURNS(ibv_destroy_srq(srq));
	RETURNS(ibv_destroy_cq(cq));
	RETURNS(ibv_destroy_ah(ah));
	RETURNS(ibv_dealloc_mw(mw));
	RETURNS(ibv_dereg_mr(mr));
	RETURNS(ibv_close_xrcd(xrcd));
	RETURNS(ibv_dealloc_pd(pd));
	fail_memory_verbs(&a);
	LACKS(XROCE("inject show"), "hits [^1]");
	transfer(&a, &b);
}

static void allocate_in_peace(int parent, int unused)
{
	struct host a = open_host('a');

	(void)unused;
	hear(parent);
	for (int i = 0; i < 5; i++)
		CHECK(ibv_alloc_pd(a.context));
}

TEST(a_call_fails_for_one_process_or_one_label)
{
	struct host a = open_host('a'), b = open_host('b');
	struct ibv_qp_ex *ex;
	int child;
	pid_t pid;

	child = spawn(allocate_in_peace, 0, &pid);
	atexit(clear_rules);
	XROCE("inject xr_a pid %d fail ibv_alloc_pd ENOMEM after 1 count 2", getpid());
	XROCE("inject xr_a label late fail post_send EAGAIN count 1");
	tell(child, 0);
	expect_exit(pid);
	for (int i = 0; i < 4; i++)
		FAILS(ibv_alloc_pd(a.context), i == 1 || i == 2 ? ENOMEM : 0);

	ex = use_extended_qp(&a, IBV_QP_EX_WITH_RDMA_WRITE);
	b.qp = create_qp(b.pd, b.cq, NULL, IBV_QPT_RC);
	connect_qps(&a, &b, ACK_TIMEOUT);
	for (int i = 0; i < 3; i++) {
		EQUAL(xrocedv_set_qp_label(a.qp, i ? "late" : "other"), 0);
		ibv_wr_start(ex);
		ex->wr_id = i;
		ibv_wr_rdma_write(ex, 0, 0);
		EQUAL(ibv_wr_complete(ex), i == 1 ? EAGAIN : 0);
	}
	expect_completion(&a, 0, IBV_WC_SUCCESS);
	expect_completion(&a, 2, IBV_WC_SUCCESS);
	MATCHES(XROCE("inject show"), "^xr_a pid %d fail alloc_pd ENOMEM after 1 count 2  # hits 2",
		getpid());
}

/* The second of three sends, or of their receives, has the status. */
static void send_three(struct host *a, struct host *b, const struct host *at, const char *rule)
{
	struct ibv_sge sge = sge_at(a, 0, 3000);

	XROCE("inject %s qp %u complete %s after 1 count 1", at->context->device->name,
	      at->qp->qp_num, rule);
	for (int i = 0; i < 3; i++)
		EQUAL(post_recv(b, i, sge_at(b, 0, 3000)), 0);
	for (int i = 0; i < 3; i++)
		EQUAL(post_send(a, b, (struct ibv_send_wr){
			.wr_id = i, .opcode = IBV_WR_SEND, .sg_list = &sge, .num_sge = 1,
		}, 0), 0);
	expect_completion(a, 0, IBV_WC_SUCCESS);
	expect_completion(b, 0, IBV_WC_SUCCESS);
}

static void expect_failure(struct host *host, enum ibv_wc_status status, enum ibv_qp_state state)
{
	EQUAL(expect_completion(host, 1, status).vendor_err & XROCE_REASON_MASK,
	      XROCE_REASON_INJECTED);
	expect_completion(host, 2, IBV_WC_WR_FLUSH_ERR);
	EQUAL(query_qp(host->qp).qp_state, state);
}

TEST(a_remote_error_on_demand_ends_the_connection_at_both_ends)
{
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	send_three(&a, &b, &a, "IBV_WC_REM_ACCESS_ERR");
	expect_failure(&a, IBV_WC_REM_ACCESS_ERR, IBV_QPS_ERR);
	expect_qp_event(&b, IBV_EVENT_QP_ACCESS_ERR);
	expect_failure(&b, IBV_WC_WR_FLUSH_ERR, IBV_QPS_ERR);
}

#define STATUS(name, value, flags)	{ #name, IBV_WC_##name, flags },

static const struct status {
	const char *name;
	enum ibv_wc_status status;
	int flags;
} statuses[] = { XROCE_STATUSES(STATUS) {} };

static void fail_a_send(struct host *a, struct host *b, const struct status *chosen)
{
	enum ibv_wc_status status = chosen->status;
	bool remote = status >= IBV_WC_REM_INV_REQ_ERR && status <= IBV_WC_REM_OP_ERR;
	bool whole = a->qp->qp_type == IBV_QPT_RC || status == IBV_WC_FATAL_ERR ||
		     status == IBV_WC_WR_FLUSH_ERR;

	send_three(a, b, a, chosen->name);
	expect_failure(a, status, whole ? IBV_QPS_ERR : IBV_QPS_SQE);
	if (status == IBV_WC_FATAL_ERR)
		expect_qp_event(a, IBV_EVENT_QP_FATAL);
	if (!remote)
		return EQUAL(query_qp(b->qp).qp_state, IBV_QPS_RTS);
	expect_qp_event(b, status == IBV_WC_REM_OP_ERR ? IBV_EVENT_QP_FATAL :
			status == IBV_WC_REM_ACCESS_ERR ? IBV_EVENT_QP_ACCESS_ERR :
							  IBV_EVENT_QP_REQ_ERR);
	expect_failure(b, IBV_WC_WR_FLUSH_ERR, IBV_QPS_ERR);
}

static void fail_a_receive(struct host *a, struct host *b, const struct status *chosen)
{
	enum ibv_wc_status status = chosen->status;
	char rule[32];

	snprintf(rule, sizeof(rule), "%s in", chosen->name);
	send_three(a, b, b, rule);
	expect_failure(b, status, IBV_QPS_ERR);
	if (status == IBV_WC_LOC_ACCESS_ERR || status == IBV_WC_REM_INV_REQ_ERR)
		expect_qp_event(b, status == IBV_WC_LOC_ACCESS_ERR ? IBV_EVENT_QP_ACCESS_ERR :
								     IBV_EVENT_QP_REQ_ERR);
	if (a->qp->qp_type == IBV_QPT_UC) {
		expect_completion(a, 1, IBV_WC_SUCCESS);
		expect_completion(a, 2, IBV_WC_SUCCESS);
		return;
	}
	expect_failure(a, status == IBV_WC_LOC_ACCESS_ERR ? IBV_WC_REM_ACCESS_ERR :
		       status == IBV_WC_LOC_LEN_ERR || status == IBV_WC_REM_INV_REQ_ERR ?
		       IBV_WC_REM_INV_REQ_ERR : IBV_WC_REM_OP_ERR, IBV_QPS_ERR);
}

TEST(slow_requests_complete_with_each_status_on_demand)
{
	for (enum ibv_qp_type type = IBV_QPT_RC; type <= IBV_QPT_UC; type++) {
		int sends = XROCE_OF_SEND | (type == IBV_QPT_RC ? XROCE_OF_RELIABLE_SEND : 0);
		struct host a, b;

		connect_hosts(&a, &b, type);
		for (const struct status *status = statuses; status->name; status++) {
			if (status->flags & sends)
				fail_a_send(&a, &b, status);
			reconnect_qps(&a, &b);
			if (status->flags & XROCE_OF_RECEIVE)
				fail_a_receive(&a, &b, status);
			reconnect_qps(&a, &b);
		}
		expect_no_event(&a);
		expect_no_event(&b);
	}
}

TEST(slow_datagrams_complete_with_a_status_on_demand)
{
	struct host a = open_host('a'), b = open_host('b');
	struct ibv_ah_attr path = path_between(&a, &b, 1);
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND };

	create_qps(&a, &b, IBV_QPT_UD);
	start_datagram_qp(a.qp, 1);
	start_datagram_qp(b.qp, 1);
	wr.wr.ud.ah = ibv_create_ah(a.pd, &path);
	wr.wr.ud.remote_qpn = b.qp->qp_num;
	wr.wr.ud.remote_qkey = QKEY;
	CHECK(run("xroce inject xr_a qp %u complete RETRY_EXC_ERR", a.qp->qp_num));
	XROCE("inject xr_a qp %u complete GENERAL_ERR after 1", a.qp->qp_num);
	XROCE("inject xr_b qp %u complete loc-len-err in", b.qp->qp_num);
	for (wr.wr_id = 0; wr.wr_id < 3; wr.wr_id++) {
		if (wr.wr_id)
			EQUAL(post_send(&a, &b, wr, 0), 0);
		else
			EQUAL(post_recv(&b, 1, sge_at(&b, 0, 40)) ?:
			      post_recv(&b, 2, sge_at(&b, 0, 40)) ?: post_send(&a, &b, wr, 0), 0);
	}
	expect_completion(&a, 0, IBV_WC_SUCCESS);
	expect_failure(&a, IBV_WC_GENERAL_ERR, IBV_QPS_SQE);
	expect_failure(&b, IBV_WC_LOC_LEN_ERR, IBV_QPS_ERR);
}

TEST(slow_rules_match_an_opcode_a_peer_and_a_label_that_is_yet_to_come)
{
	struct ibv_sge sge;
	struct host a, b;
	const char *rules;

	atexit(clear_rules);
	XROCE("inject xr_a label late drop opcode read count 1");
	XROCE("inject xr_a label late drop in opcode 0x11 peer 10.0.1.2 count 1");
	XROCE("inject xr_a label late drop peer 10.0.1.3");
	XROCE("inject xr_a label other drop");
	XROCE("inject xr_a pid %d complete LOC_PROT_ERR opcode atomic", getpid());
	connect_hosts(&a, &b, IBV_QPT_RC);
	transfer(&a, &b);
	LACKS(XROCE("inject show"), "hits [^0]");

	EQUAL(xrocedv_set_qp_label(a.qp, "late"), 0);
	transfer(&a, &b);
	MATCHES(XROCE("inject show"), "drop out opcode read count 1  # hits 0");
	sge = sge_at(&a, 0, 8);
	for (int i = 0; i < 2; i++) {
		EQUAL(post_send(&a, &b, (struct ibv_send_wr){
			.opcode = i ? IBV_WR_ATOMIC_FETCH_AND_ADD : IBV_WR_RDMA_READ,
			.sg_list = &sge, .num_sge = 1,
		}, 0), 0);
		expect_completion(&a, 0, i ? IBV_WC_LOC_PROT_ERR : IBV_WC_SUCCESS);
	}
	rules = XROCE("inject show");
	MATCHES(rules, "^xr_a label late drop out opcode read count 1  # hits 1");
	MATCHES(rules, "drop in opcode 17 peer 10.0.1.2 count 1  # hits 1");
	MATCHES(rules, "peer 10.0.1.3  # hits 0");
	XROCE("inject clear xr_a label late");
	LACKS(XROCE("inject show"), "late");
	MATCHES(XROCE("inject show"), "other drop out  # hits 0");
}

TEST(slow_a_cut_by_label_takes_the_path_of_the_qp_that_comes)
{
	struct host a, b;

	atexit(clear_rules);
	XROCE("inject xr_a label late cut");
	connect_hosts(&a, &b, IBV_QPT_RC);
	arm_hosts(&a, &b, 2);
	EQUAL(xrocedv_set_qp_label(a.qp, "late"), 0);
	transfer(&a, &b);
	expect_migration(&a, 2);
}

/* For `xroce check --fail-each`: it mishandles three of its calls, each in another way. */
STEP(careless)
{
	struct host host = { .context = open_device("xr_a") };
	struct ibv_qp_attr attr = { .port_num = 1 };
	struct ibv_device_attr device;

	host.address[0] = find_address(host.context, "10.0.1.1");
	host.pd = ibv_alloc_pd(host.context);
	CHECK(host.pd->context);
	if (ibv_query_device(host.context, &device))
		pause();
	host.cq = ibv_create_cq(host.context, 256, NULL, NULL, 0);
	CHECK(host.cq);
	host.qp = create_qp(host.pd, host.cq, NULL, IBV_QPT_RC);
	try_to_advance_qp(host.qp, &attr, IBV_QPS_INIT, 0);
	ibv_post_recv(host.qp, &(struct ibv_recv_wr){}, &(struct ibv_recv_wr *){ NULL });
	ibv_destroy_qp(host.qp);
	ibv_destroy_cq(host.cq);
}
