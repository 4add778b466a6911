// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/prandom.h>
#include <linux/vmalloc.h>

#include "host.h"
#include "object/frwr.h"
#include "object/mw.h"

#define MAX_PIECES	12

static void record_event(struct ib_event *event, void *context)
{
	((struct sim_host *)context)->events[event->event]++;
}

static void release_mr(void *data)
{
	struct xroce_mr *mr = data;

	xroce_mr_revoke(mr);
	xroce_memory_put(mr->memory);
	kfree(mr);
}

struct xroce_mr *xroce_sim_mr(struct sim_host *host, const struct ib_pd *pd, u32 offset, u32 length,
			      int access)
{
	static const struct xroce_memory_ops ops = { .type = "simulated" };
	u32 i, count = DIV_ROUND_UP(offset_in_page(offset) + length, PAGE_SIZE);
	void **blocks = kcalloc(count, sizeof(*blocks), GFP_KERNEL);
	struct xroce_mr *mr = kzalloc(sizeof(*mr), GFP_KERNEL);
	struct kunit *test = host->test;

	KUNIT_ASSERT_NOT_NULL(test, mr);
	*mr = (struct xroce_mr){
		.hca = &host->hca,
		.pd = pd,
		.access = access,
		.iova = SIM_IOVA + offset,
		.length = length,
		.persistent = access & IB_ACCESS_FLUSH_PERSISTENT,
		.memory = xroce_memory_alloc(&ops, sizeof(struct xroce_memory)),
		.start = offset_in_page(offset),
	};
	KUNIT_ASSERT_NOT_NULL(test, mr->memory);
	mr->memory->blocks = blocks;
	KUNIT_ASSERT_NOT_NULL(test, blocks);
	for (i = 0; i < count; i++)
		blocks[i] = page_address(vmalloc_to_page(host->memory + offset + i * PAGE_SIZE));
	KUNIT_ASSERT_EQ(test, xroce_mr_publish(mr), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_mr, mr), 0);
	return mr;
}

struct xroce_mr *xroce_sim_frwr_mr(struct sim_host *host, u32 capacity)
{
	struct xroce_mr *mr = kzalloc(sizeof(*mr), GFP_KERNEL);
	struct kunit *test = host->test;

	KUNIT_ASSERT_NOT_NULL(test, mr);
	mr->hca = &host->hca;
	mr->pd = &host->pd;
	mr->memory = xroce_frwr_memory(capacity);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, mr->memory);
	mr->page_list = xroce_page_list_of(mr->memory);
	KUNIT_ASSERT_EQ(test, xroce_mr_publish(mr), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_mr, mr), 0);
	return mr;
}

static void release_mw(void *mw)
{
	xroce_mw_revoke(mw);
	kfree(mw);
}

struct xroce_mr *xroce_sim_mw(struct sim_host *host, enum ib_mw_type type)
{
	struct xroce_mr *mw = kzalloc(sizeof(*mw), GFP_KERNEL);
	struct kunit *test = host->test;

	KUNIT_ASSERT_NOT_NULL(test, mw);
	*mw = (struct xroce_mr){ .hca = &host->hca, .pd = &host->pd, .mw_type = type };
	KUNIT_ASSERT_EQ(test, xroce_mr_publish(mw), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_mw, mw), 0);
	return mw;
}

void xroce_sim_dereg(struct sim_host *host, struct xroce_mr *mr)
{
	kunit_release_action(host->test, release_mr, mr);
}

static void release_srq(void *data)
{
	struct xroce_ibsrq *srq = data;

	xroce_srq_destroy(srq->srq);
	kfree(srq);
}

struct xroce_ibsrq *xroce_sim_srq(struct sim_host *host, struct ib_pd *pd, struct ib_xrcd *xrcd)
{
	struct ib_srq_attr attr = { .max_wr = SIM_DEPTH, .max_sge = MAX_PIECES };
	struct xroce_ibsrq *srq = kzalloc(sizeof(*srq), GFP_KERNEL);
	struct kunit *test = host->test;

	KUNIT_ASSERT_NOT_NULL(test, srq);
	srq->ibsrq = (struct ib_srq){
		.pd = pd,
		.srq_type = xrcd ? IB_SRQT_XRC : IB_SRQT_BASIC,
		.ext = { .cq = &host->recv_cq.ibcq, .xrc.xrcd = xrcd },
		.event_handler = record_event,
		.srq_context = host,
	};
	srq->srq = xroce_srq_create(&host->hca, &srq->ibsrq, &attr);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, srq->srq);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_srq, srq), 0);
	return srq;
}

void xroce_sim_destroy_srq(struct sim_host *host, struct xroce_ibsrq *srq)
{
	kunit_release_action(host->test, release_srq, srq);
}

static void release_qp(void *qp)
{
	xroce_qp_cleanup(qp);
}

static void release_host(void *data)
{
	struct sim_host *host = data;

	xroce_cq_cleanup(&host->send_cq);
	xroce_cq_cleanup(&host->recv_cq);
	xroce_hca_cleanup(&host->hca);
	vfree(host->memory);
	kfree(host);
}

static void init_cq(struct sim_host *host, struct xroce_cq *cq)
{
	cq->ibcq.event_handler = record_event;
	cq->ibcq.cq_context = host;
	KUNIT_ASSERT_EQ(host->test, xroce_cq_init(cq, &host->hca, SIM_DEPTH, false), 0);
}

void xroce_sim_resp_res(struct sim_host *host, u32 depth)
{
	struct xroce_resp_res_table *table = xroce_resp_res_alloc(depth);

	KUNIT_ASSERT_NOT_NULL(host->test, table);
	kfree(xroce_resp_res_grow(&host->qp, table));
}

static void init_qp(struct sim_host *host, enum ib_qp_type type)
{
	struct ib_qp_init_attr attr = {
		.qp_type = type,
		.send_cq = &host->send_cq.ibcq,
		.recv_cq = &host->recv_cq.ibcq,
		.xrcd = &host->xrcd,
		.cap = { SIM_DEPTH, SIM_DEPTH, MAX_PIECES, MAX_PIECES, SIM_INLINE },
		.sq_sig_type = IB_SIGNAL_REQ_WR,
	};
	struct xroce_srq *srq = host->srq && type == IB_QPT_RC ? host->srq->srq : NULL;
	struct kunit *test = host->test;

	host->ibqp = (struct ib_qp){
		.pd = type == IB_QPT_XRC_TGT ? NULL : &host->pd,
		.qp_num = 100 + host->id,
		.event_handler = record_event,
		.qp_context = host,
	};
	KUNIT_ASSERT_EQ(test, xroce_qp_init(&host->qp, &host->hca, &host->ibqp, &attr, srq), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_qp, &host->qp), 0);
	xroce_sim_resp_res(host, 16);
}

struct sim_host *xroce_sim_host(struct kunit *test, int id, enum ib_qp_type type, bool shared)
{
	struct sim_host *host = kzalloc(sizeof(*host), GFP_KERNEL);
	struct rnd_state random;

	KUNIT_ASSERT_NOT_NULL(test, host);
	host->test = test;
	host->id = id;
	host->peer_qpn = 100 + !id;
	KUNIT_ASSERT_EQ(test, xroce_hca_init(&host->hca, "sim", &xroce_default_profile, 2), 0);
	host->hca.mtu[0] = SIM_MTU;
	host->hca.mtu[1] = SIM_MTU;
	init_cq(host, &host->send_cq);
	init_cq(host, &host->recv_cq);
	host->memory = vzalloc(SIM_MEMORY);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_host, host), 0);
	KUNIT_ASSERT_NOT_NULL(test, host->memory);

	/* The first quarter is there to be sent. The rest starts as zeros. */
	prandom_seed_state(&random, id + 1);
	prandom_bytes_state(&random, host->memory, SIM_MEMORY / 4);
	host->key = xroce_sim_mr(host, &host->pd, 0, SIM_MEMORY, SIM_ALL_ACCESS)->key;
	if (shared || type == IB_QPT_XRC_TGT)
		host->srq = xroce_sim_srq(host, &host->pd, shared ? NULL : &host->xrcd);
	init_qp(host, type);
	return host;
}

void xroce_sim_destroy_qp(struct sim_host *host)
{
	kunit_release_action(host->test, release_qp, &host->qp);
}

void xroce_sim_host_destroy(struct sim_host *host)
{
	xroce_sim_destroy_qp(host);
	if (host->srq)
		xroce_sim_destroy_srq(host, host->srq);
	xroce_sim_dereg(host, xa_load(&host->hca.mrs.xa, host->key >> 8));
	kunit_release_action(host->test, release_host, host);
}

static struct in6_addr address(int host, u8 port)
{
	struct in6_addr addr = { .s6_addr = { 0xfd, [15] = host + 1 } };

	if (port == 1)
		ipv6_addr_set_v4mapped(htonl(0x0a000001 + host), &addr);
	return addr;
}

struct xroce_flow xroce_sim_flow(int from, u8 port)
{
	return (struct xroce_flow){
		.saddr = address(from, port),
		.daddr = address(!from, port),
		.hop_limit = 64,
		.port = port,
	};
}

struct ib_qp_attr xroce_sim_attr(const struct sim_host *host, u32 psn)
{
	return (struct ib_qp_attr){
		.port_num = 1,
		.ah_attr.port_num = 1,
		.qp_access_flags = SIM_ALL_ACCESS,
		.path_mtu = IB_MTU_256,
		.dest_qp_num = host->peer_qpn,
		.rq_psn = psn,
		.sq_psn = psn,
		.max_rd_atomic = 4,
		.max_dest_rd_atomic = 4,
		.min_rnr_timer = 12,
		.timeout = 10,
		.alt_timeout = 11,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};
}

int xroce_sim_modify(struct sim_host *host, const struct ib_qp_attr *attr, int mask)
{
	struct xroce_flow primary = xroce_sim_flow(host->id, 1);
	struct xroce_flow alternate = xroce_sim_flow(host->id, 2);
	int err;

	local_bh_disable();
	err = xroce_qp_modify(&host->qp, attr, mask, &primary, &alternate);
	local_bh_enable();
	host->needs_poll = true;
	return err;
}

int xroce_sim_mask(const struct sim_host *host, enum ib_qp_state state)
{
	int path = IB_QP_STATE | IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN;
	int sending = IB_QP_STATE | IB_QP_SQ_PSN | IB_QP_TIMEOUT;

	switch (state) {
	case IB_QPS_INIT:
		return IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT |
		       (host->qp.type == IB_QPT_UD ? IB_QP_QKEY : IB_QP_ACCESS_FLAGS);
	case IB_QPS_RTR:
		if (host->qp.type == IB_QPT_UD)
			return IB_QP_STATE;
		if (host->qp.type == IB_QPT_XRC_INI || host->qp.type == IB_QPT_UC)
			return path;
		return path | IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER;
	case IB_QPS_RTS:
		if (!xroce_qp_is_reliable(&host->qp))
			return IB_QP_STATE | IB_QP_SQ_PSN;
		if (host->qp.type == IB_QPT_XRC_TGT)
			return sending;
		return sending | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_MAX_QP_RD_ATOMIC;
	default:
		return IB_QP_STATE;
	}
}

void xroce_sim_raise(struct sim_host *host, struct ib_qp_attr attr, enum ib_qp_state state)
{
	while (host->qp.state < state) {
		attr.qp_state = host->qp.state + 1;
		KUNIT_ASSERT_EQ(host->test, 0,
				xroce_sim_modify(host, &attr, xroce_sim_mask(host, attr.qp_state)));
	}
}

void xroce_sim_set_state(struct sim_host *host, enum ib_qp_state state)
{
	struct ib_qp_attr attr = { .qp_state = state };

	KUNIT_ASSERT_EQ(host->test, xroce_sim_modify(host, &attr, IB_QP_STATE), 0);
}

/* The entries lie side by side, so the bytes are the same however they are split. */
static u32 write_list(struct xroce_sge *sge, const struct sim_host *host,
		      const struct sim_send *send)
{
	u32 i, start, end, pieces = send->pieces ?: 1;

	for (i = 0, start = 0; i < pieces; i++, start = end) {
		end = div_u64((u64)send->length * (i + 1), pieces);
		sge[i] = (struct xroce_sge){
			.addr = SIM_IOVA + send->offset + start,
			.length = end - start,
			.key = send->lkey ?: host->key,
		};
	}
	return pieces;
}

/* Writes the ring as a process does, since the kernel's own requests cannot name an XRC SRQ. */
void xroce_sim_post_send(struct sim_host *host, const struct sim_send *send)
{
	struct xroce_ring *ring = &host->qp.sq.ring;
	struct xroce_send_wqe *wqe;

	scoped_guard(spinlock_irqsave, &ring->post_lock)
		wqe = xroce_ring_reserve(ring);
	KUNIT_ASSERT_NOT_NULL(host->test, wqe);

	*wqe = (struct xroce_send_wqe){
		.wr_id = send->id,
		.opcode = send->opcode,
		.flags = send->flags | (send->unsignaled ? 0 : XROCE_SEND_SIGNALED),
		.count = send->length,
		.imm_data = cpu_to_be32(send->id),
		.srqn = send->srqn,
		.remote.addr = SIM_IOVA + send->remote,
		.remote.rkey = send->rkey,
		.remote.compare_add = send->compare_add,
		.remote.swap = send->swap,
	};
	if (send->opcode == IB_WR_SEND_WITH_INV || send->opcode == IB_WR_LOCAL_INV)
		wqe->invalidate_key = send->rkey;
	if (send->opcode == IB_WR_FLUSH) {
		wqe->count = 0;
		wqe->flush.length = send->length;
		wqe->flush.type = send->flush_type;
		wqe->flush.level = send->flush_level;
	} else if (send->flags & XROCE_SEND_INLINE) {
		memcpy(wqe + 1, host->memory + send->offset, min(send->length, SIM_INLINE));
	} else {
		wqe->count = write_list((struct xroce_sge *)(wqe + 1), host, send);
	}

	scoped_guard(spinlock_irqsave, &ring->post_lock)
		xroce_ring_commit(ring);
	host->needs_poll |= xroce_ring_wants_doorbell(ring);
}

void xroce_sim_post_recv_sge(struct sim_host *host, u64 id, struct ib_sge *sge, int num_sge)
{
	struct ib_recv_wr wr = { .wr_id = id, .sg_list = sge, .num_sge = num_sge };
	struct xroce_rq *rq = host->srq ? &host->srq->srq->rq : &host->qp.rq;
	const struct ib_recv_wr *bad;

	KUNIT_ASSERT_EQ(host->test, xroce_rq_post(rq, &wr, &bad), 0);
	host->needs_poll |= xroce_ring_wants_doorbell(&rq->ring);
}

void xroce_sim_post_recv(struct sim_host *host, u64 id, u32 offset, u32 length)
{
	struct ib_sge sge[] = {
		{ SIM_IOVA + offset, length / 3, host->key },
		{ SIM_IOVA + offset + length / 3, length - length / 3, host->key },
	};

	xroce_sim_post_recv_sge(host, id, sge, ARRAY_SIZE(sge));
}

struct ib_wc xroce_sim_expect(struct sim_host *host, struct xroce_cq *cq, u64 id,
			      enum ib_wc_status status)
{
	struct kunit *test = host->test;
	struct ib_wc wc;

	KUNIT_ASSERT_EQ_MSG(test, xroce_cq_poll(&cq->ibcq, 1, &wc), 1, "no completion for %llu",
			    id);
	KUNIT_ASSERT_EQ(test, wc.wr_id, id);
	KUNIT_ASSERT_EQ_MSG(test, wc.status, status, "request %llu", id);
	KUNIT_EXPECT_PTR_EQ(test, wc.qp, &host->ibqp);
	if (status != IB_WC_WR_FLUSH_ERR)
		KUNIT_EXPECT_EQ(test, wc.vendor_err != 0, status != IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, !!(wc.opcode & IB_WC_RECV), cq == &host->recv_cq);
	return wc;
}

bool xroce_sim_empty(struct xroce_cq *cq)
{
	return !xroce_ring_ready(&cq->ring, cq->ring.header->consumer);
}

int xroce_sim_events(struct sim_host *host, enum ib_event_type type)
{
	xroce_event_queue_flush(&host->hca.events);
	return host->events[type];
}
