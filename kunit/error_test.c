// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Wrong requests and wrong packets: who learns what, and that no memory changes. */
#include "link.h"

#define TARGET		(SIM_MEMORY / 2)
#define NO_EVENT	IB_EVENT_WQ_FATAL

static int make_link(struct kunit *test)
{
	test->priv = xroce_sim_connected(test, IB_QPT_RC, 0);
	return 0;
}

static void expect_untouched(struct sim_host *host)
{
	KUNIT_EXPECT_NULL(host->test,
			  memchr_inv(host->memory + SIM_MEMORY / 4, 0, SIM_MEMORY / 4 * 3));
}

static void expect_responder(struct sim_host *host, enum ib_event_type event)
{
	struct kunit *test = host->test;

	KUNIT_EXPECT_EQ(test, xroce_sim_events(host, IB_EVENT_QP_ACCESS_ERR),
			event == IB_EVENT_QP_ACCESS_ERR);
	KUNIT_EXPECT_EQ(test, xroce_sim_events(host, IB_EVENT_QP_REQ_ERR),
			event == IB_EVENT_QP_REQ_ERR);
	KUNIT_EXPECT_EQ(test, host->qp.state, event == NO_EVENT ? IB_QPS_RTS : IB_QPS_ERR);
}

#define WRITING(...)	{ .opcode = IB_WR_RDMA_WRITE, .remote = TARGET, __VA_ARGS__ }
#define READING(...)	{ .opcode = IB_WR_RDMA_READ, .offset = TARGET, __VA_ARGS__ }
#define ADDING(...)	{ .opcode = IB_WR_ATOMIC_FETCH_AND_ADD, .compare_add = 1, __VA_ARGS__ }

static const struct bad_request {
	const char *name;
	struct sim_send send;
	enum ib_wc_status status;
	enum ib_event_type event;
	enum xroce_reason reason;
	int mr_lacks;		/* rights of the peer's region */
	int qp_lacks;		/* rights of the peer's QP */
	int own_lacks;		/* rights of the sender's region */
} bad_requests[] = {
	{ "a wrong lkey", WRITING(.length = 8, .lkey = 1), IB_WC_LOC_PROT_ERR, NO_EVENT,
	  XROCE_REASON_UNKNOWN_KEY },
	{ "a source that ends outside its region",
	  WRITING(.offset = SIM_MEMORY - 600, .length = 601), IB_WC_LOC_PROT_ERR, NO_EVENT,
	  XROCE_REASON_RANGE },
	{ "a read into read-only memory", READING(.length = 8), IB_WC_LOC_PROT_ERR, NO_EVENT,
	  XROCE_REASON_RIGHT, .own_lacks = SIM_ALL_ACCESS },
	{ "an atomic with a wrong lkey", ADDING(.remote = TARGET, .length = 8, .lkey = 1),
	  IB_WC_LOC_PROT_ERR, NO_EVENT, XROCE_REASON_UNKNOWN_KEY },
	{ "an atomic with too little room", ADDING(.remote = TARGET, .length = 4),
	  IB_WC_LOC_LEN_ERR, NO_EVENT },
	{ "more than 2 GiB", WRITING(.length = SZ_2G + 1U), IB_WC_LOC_LEN_ERR, NO_EVENT },
	{ "too much inline", WRITING(.length = SIM_INLINE + 1, .flags = XROCE_SEND_INLINE),
	  IB_WC_LOC_QP_OP_ERR, NO_EVENT },
	{ "a registration from a ring", { .opcode = IB_WR_REG_MR }, IB_WC_LOC_QP_OP_ERR, NO_EVENT },
	{ "a wrong rkey", WRITING(.length = 8, .rkey = 1), IB_WC_REM_ACCESS_ERR,
	  IB_EVENT_QP_ACCESS_ERR, XROCE_REASON_UNKNOWN_KEY },
	{ "a write that ends outside its region",
	  { .opcode = IB_WR_RDMA_WRITE, .remote = SIM_MEMORY - 600, .length = 601 },
	  IB_WC_REM_ACCESS_ERR, IB_EVENT_QP_ACCESS_ERR, XROCE_REASON_RANGE },
	{ "a read that ends outside its region", READING(.remote = SIM_MEMORY - 600, .length = 601),
	  IB_WC_REM_ACCESS_ERR, IB_EVENT_QP_ACCESS_ERR, XROCE_REASON_RANGE },
	{ "a write to a region without the right", WRITING(.length = 8), IB_WC_REM_ACCESS_ERR,
	  IB_EVENT_QP_ACCESS_ERR, XROCE_REASON_RIGHT, .mr_lacks = IB_ACCESS_REMOTE_WRITE },
	{ "a read of a region without the right", READING(.length = 8), IB_WC_REM_ACCESS_ERR,
	  IB_EVENT_QP_ACCESS_ERR, XROCE_REASON_RIGHT, .mr_lacks = IB_ACCESS_REMOTE_READ },
	{ "an atomic on a region without the right", ADDING(.remote = TARGET, .length = 8),
	  IB_WC_REM_ACCESS_ERR, IB_EVENT_QP_ACCESS_ERR, XROCE_REASON_RIGHT,
	  .mr_lacks = IB_ACCESS_REMOTE_ATOMIC },
	{ "a write to a QP without the right", WRITING(.length = 8), IB_WC_REM_INV_REQ_ERR,
	  IB_EVENT_QP_REQ_ERR, XROCE_REASON_QP_RIGHT, .qp_lacks = IB_ACCESS_REMOTE_WRITE },
	{ "a misaligned atomic", ADDING(.remote = TARGET + 4, .length = 8), IB_WC_REM_INV_REQ_ERR,
	  IB_EVENT_QP_ACCESS_ERR, XROCE_REASON_MISALIGNED },
};

KUNIT_ARRAY_PARAM_DESC(bad_request, bad_requests, name);

static u32 key_without(struct sim_host *host, int rights)
{
	return xroce_sim_mr(host, &host->pd, 0, SIM_MEMORY, SIM_ALL_ACCESS & ~rights)->key;
}

static void a_bad_request_fails_in_its_turn(struct kunit *test)
{
	const struct bad_request *bad = test->param_value;
	struct sim_link *link = test->priv;
	struct sim_host *a = link->a, *b = link->b;
	struct sim_send send = bad->send;
	u32 vendor_err;

	send.id = 2;
	send.unsignaled = true;
	send.lkey = send.lkey ?: key_without(a, bad->own_lacks);
	send.rkey = send.rkey ?: key_without(b, bad->mr_lacks);
	b->qp.access &= ~bad->qp_lacks;

	xroce_sim_post(link, (struct sim_send){ .id = 1, .opcode = IB_WR_RDMA_READ, .length = 8 });
	xroce_sim_post(link, send);
	xroce_sim_post(link, (struct sim_send)WRITING(.id = 3, .length = 8));
	xroce_sim_settle(link);

	xroce_sim_expect(a, &a->send_cq, 1, IB_WC_SUCCESS);
	vendor_err = xroce_sim_expect(a, &a->send_cq, 2, bad->status).vendor_err;
	KUNIT_EXPECT_EQ(test, vendor_err, a->qp.error << XROCE_CAUSE_SHIFT | bad->reason);
	KUNIT_EXPECT_EQ(test, xroce_sim_expect(a, &a->send_cq, 3, IB_WC_WR_FLUSH_ERR).vendor_err,
			vendor_err);
	KUNIT_EXPECT_EQ(test, b->qp.reason, bad->event == NO_EVENT ? 0 : bad->reason);
	KUNIT_EXPECT_EQ(test, a->qp.state, IB_QPS_ERR);
	expect_responder(b, bad->event);
	expect_untouched(a);
	expect_untouched(b);
}

static void expect_bad_recv(struct sim_link *link, struct ib_sge sge, enum ib_wc_status own,
			    enum ib_wc_status peers, enum xroce_reason reason)
{
	struct sim_host *a = link->a, *b = link->b;
	struct ib_wc sent, received;

	xroce_sim_post_recv_sge(b, 1, &sge, 1);
	xroce_sim_post_recv(b, 2, TARGET, 100);
	xroce_sim_post(link, (struct sim_send){ .opcode = IB_WR_SEND, .length = 100 });
	xroce_sim_settle(link);
	sent = xroce_sim_expect(a, &a->send_cq, 0, peers);
	received = xroce_sim_expect(b, &b->recv_cq, 1, own);
	KUNIT_EXPECT_EQ(link->test, sent.vendor_err & XROCE_REASON_MASK, reason);
	KUNIT_EXPECT_EQ(link->test, received.vendor_err & XROCE_REASON_MASK, reason);
	xroce_sim_expect(b, &b->recv_cq, 2, IB_WC_WR_FLUSH_ERR);
	KUNIT_EXPECT_EQ(link->test, xroce_sim_events(b, IB_EVENT_QP_ACCESS_ERR), 0);
	expect_untouched(b);
}

static void a_receive_that_is_too_short_fails_both_ends(struct kunit *test)
{
	struct sim_link *link = test->priv;

	expect_bad_recv(link, (struct ib_sge){ SIM_IOVA + TARGET, 99, link->b->key },
			IB_WC_LOC_LEN_ERR, IB_WC_REM_INV_REQ_ERR, XROCE_REASON_SHORT_RECEIVE);
}

static void a_receive_with_a_wrong_key_fails_both_ends(struct kunit *test)
{
	expect_bad_recv(test->priv, (struct ib_sge){ SIM_IOVA + TARGET, 100, 1 },
			IB_WC_LOC_PROT_ERR, IB_WC_REM_OP_ERR, XROCE_REASON_UNKNOWN_KEY);
}

static const struct bad_packet {
	const char *name;
	u8 opcode;
	u32 payload_len;
	u32 dma_len;
	enum ib_event_type event;
} bad_packets[] = {
	{ "a middle without a first", IB_OPCODE_RC_SEND_MIDDLE, SIM_MTU, 0, IB_EVENT_QP_REQ_ERR },
	{ "a short first", IB_OPCODE_RC_RDMA_WRITE_FIRST, 8, 1000, IB_EVENT_QP_ACCESS_ERR },
	{ "a first that is the whole", IB_OPCODE_RC_RDMA_WRITE_FIRST, SIM_MTU, SIM_MTU,
	  IB_EVENT_QP_ACCESS_ERR },
	{ "more than the MTU", IB_OPCODE_RC_RDMA_WRITE_ONLY, 260, 260, IB_EVENT_QP_ACCESS_ERR },
	{ "more than its RETH says", IB_OPCODE_RC_RDMA_WRITE_ONLY, 8, 4, IB_EVENT_QP_ACCESS_ERR },
	{ "less than its RETH says", IB_OPCODE_RC_RDMA_WRITE_ONLY, 4, 8, IB_EVENT_QP_ACCESS_ERR },
	{ "a read of 4 GiB", IB_OPCODE_RC_RDMA_READ_REQUEST, 0, U32_MAX, IB_EVENT_QP_ACCESS_ERR },
};

KUNIT_ARRAY_PARAM_DESC(bad_packet, bad_packets, name);

static void an_invalid_packet_draws_a_nak(struct kunit *test)
{
	const struct bad_packet *bad = test->param_value;
	struct sim_link *link = test->priv;
	struct xroce_header hdr = {
		.opcode = bad->opcode, .payload_len = bad->payload_len, .dma_len = bad->dma_len,
		.va = SIM_IOVA + TARGET, .rkey = link->b->key,
	};

	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, link->b, &hdr, NULL),
			XROCE_RX_INVALID_REQUEST);
	xroce_sim_settle(link);
	KUNIT_EXPECT_EQ(test, 1,
			xroce_sim_count(link, IB_OPCODE_ACKNOWLEDGE, XROCE_NAK_INVALID_REQUEST));
	expect_responder(link->b, bad->event);
	expect_untouched(link->b);
}

static void one_read_more_than_max_dest_rd_atomic_is_invalid(struct kunit *test)
{
	struct xroce_header hdr = { .opcode = IB_OPCODE_RC_RDMA_READ_REQUEST };
	struct sim_link *link = test->priv;

	for (hdr.psn = 0; hdr.psn <= 4; hdr.psn++)
		KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, link->b, &hdr, NULL),
				hdr.psn < 4 ? XROCE_RX_ACCEPTED : XROCE_RX_INVALID_REQUEST);
	xroce_sim_settle(link);
	KUNIT_ASSERT_EQ(test, link->sent, 5);
	KUNIT_EXPECT_EQ(test, link->log[4].hdr.syndrome, XROCE_NAK_INVALID_REQUEST);
}

static void strangers_and_stray_answers_change_nothing(struct kunit *test)
{
	struct sim_link *link = test->priv;
	struct xroce_flow stranger = xroce_sim_flow(0, 1);
	struct xroce_header nak = {
		.opcode = IB_OPCODE_RC_ACKNOWLEDGE, .syndrome = XROCE_NAK_ACCESS,
	};
	struct xroce_header write = {
		.opcode = IB_OPCODE_RC_RDMA_WRITE_ONLY, .payload_len = 8, .dma_len = 8,
		.va = SIM_IOVA + TARGET, .rkey = link->b->key,
	};

	stranger.saddr.s6_addr[15] = 9;
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, link->b, &write, &stranger),
			XROCE_RX_WRONG_PATH);
	write.opcode |= XROCE_OPCODE_XRC;
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, link->b, &write, NULL), XROCE_RX_BAD_OPCODE);
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, link->b, &nak, NULL), XROCE_RX_BAD_RESPONSE);
	nak.psn = 0xffffff;
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, link->b, &nak, NULL), XROCE_RX_DUPLICATE);
	xroce_sim_settle(link);
	KUNIT_EXPECT_EQ(test, link->sent, 0);
	expect_responder(link->b, NO_EVENT);
	expect_untouched(link->b);
}

static void a_response_of_the_wrong_length_fails_the_read(struct kunit *test)
{
	struct xroce_header hdr = {
		.opcode = IB_OPCODE_RC_RDMA_READ_RESPONSE_ONLY, .payload_len = 12,
	};
	struct sim_link *link = test->priv;

	link->cut[1] = true;
	xroce_sim_post(link, (struct sim_send)READING(.length = 8));
	xroce_sim_run(link, 1);
	KUNIT_EXPECT_EQ(test, xroce_sim_inject(link, link->a, &hdr, NULL), XROCE_RX_BAD_RESPONSE);
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, 0, IB_WC_BAD_RESP_ERR);
	expect_untouched(link->a);
}

static void a_region_that_goes_in_mid_write_is_written_no_more(struct kunit *test)
{
	struct sim_link *link = test->priv;
	struct xroce_mr *mr = xroce_sim_mr(link->b, &link->b->pd, 0, SIM_MEMORY, SIM_ALL_ACCESS);

	xroce_sim_post(link, (struct sim_send)WRITING(.length = 200 * SIM_MTU, .rkey = mr->key));
	xroce_sim_run(link, SIM_LATENCY);
	xroce_sim_dereg(link->b, mr);
	memset(link->b->memory + TARGET, 0, 200 * SIM_MTU);
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, 0, IB_WC_REM_ACCESS_ERR);
	expect_untouched(link->b);
}

static void a_region_that_goes_fails_its_read_but_not_a_late_duplicate(struct kunit *test)
{
	struct sim_link *link = test->priv;
	struct xroce_header read;
	int i;

	for (i = 0; i < 2; i++) {
		struct xroce_mr *mr = xroce_sim_mr(link->b, &link->b->pd, 0, 8, SIM_ALL_ACCESS);

		read = (struct xroce_header){
			.opcode = IB_OPCODE_RC_RDMA_READ_REQUEST, .psn = i,
			.va = SIM_IOVA, .rkey = mr->key, .dma_len = 8,
		};
		xroce_sim_inject(link, link->b, &read, NULL);
		if (!i)
			xroce_sim_settle(link);
		xroce_sim_dereg(link->b, mr);
		xroce_sim_inject(link, link->b, &read, NULL);
		xroce_sim_settle(link);
		expect_responder(link->b, i ? IB_EVENT_QP_ACCESS_ERR : NO_EVENT);
	}
	KUNIT_ASSERT_EQ(test, link->sent, 2);
	KUNIT_EXPECT_EQ(test, link->log[1].hdr.syndrome, XROCE_NAK_ACCESS);
	KUNIT_EXPECT_EQ(test, link->log[1].hdr.psn, 1);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(a_bad_request_fails_in_its_turn, bad_request_gen_params),
	KUNIT_CASE(a_receive_that_is_too_short_fails_both_ends),
	KUNIT_CASE(a_receive_with_a_wrong_key_fails_both_ends),
	KUNIT_CASE_PARAM(an_invalid_packet_draws_a_nak, bad_packet_gen_params),
	KUNIT_CASE(one_read_more_than_max_dest_rd_atomic_is_invalid),
	KUNIT_CASE(strangers_and_stray_answers_change_nothing),
	KUNIT_CASE(a_response_of_the_wrong_length_fails_the_read),
	KUNIT_CASE(a_region_that_goes_in_mid_write_is_written_no_more),
	KUNIT_CASE(a_region_that_goes_fails_its_read_but_not_a_late_duplicate),
	{}
};

static struct kunit_suite error_suite = {
	.name = "xroce_error",
	.init = make_link,
	.test_cases = cases,
};

kunit_test_suite(error_suite);
