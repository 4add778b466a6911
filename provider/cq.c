// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion queues. Polling and arming need no system call. */
#include <stdlib.h>

#include "objects.h"

struct xroce_cq {
	struct ibv_cq ibv;
	struct xroce_ring ring;
};

static int destroy_handle(struct ibv_context *context, uint32_t handle,
			  struct ib_uverbs_destroy_cq_resp *resp)
{
	return xroce_destroy(context, IB_USER_VERBS_CMD_DESTROY_CQ, handle,
			     (struct xroce_buffer)BUFFER(*resp));
}

static struct ibv_cq *create_cq(struct ibv_context *context, int cqe,
				struct ibv_comp_channel *channel, int vector)
{
	struct xroce_cq *cq = calloc(1, sizeof(*cq));
	struct ib_uverbs_destroy_cq_resp destroyed;
	struct xroce_create_cq_resp driver_resp;
	struct ib_uverbs_create_cq_resp resp;
	struct ib_uverbs_create_cq req = {
		.user_handle = (uintptr_t)cq,
		.cqe = cqe,
		.comp_vector = vector,
		.comp_channel = channel ? channel->fd : -1,
	};
	int err;

	if (!cq)
		return NULL;
	err = COMMAND(context, IB_USER_VERBS_CMD_CREATE_CQ, BUFFER(req), BUFFER(resp),
		      .driver_out = BUFFER(driver_resp));
	if (err)
		return xroce_fail(cq, err);
	err = xroce_ring_map(&cq->ring, context, &driver_resp.ring);
	if (err) {
		destroy_handle(context, resp.cq_handle, &destroyed);
		return xroce_fail(cq, err);
	}
	cq->ibv.handle = resp.cq_handle;
	cq->ibv.cqe = resp.cqe;
	return &cq->ibv;
}

static int destroy_cq(struct ibv_cq *cq)
{
	struct ib_uverbs_destroy_cq_resp resp;
	int err = destroy_handle(cq->context, cq->handle, &resp);

	if (err)
		return err;
	xroce_wait_for_acks(&cq->mutex, &cq->cond, &cq->comp_events_completed,
			    resp.comp_events_reported);
	xroce_wait_for_acks(&cq->mutex, &cq->cond, &cq->async_events_completed,
			    resp.async_events_reported);
	xroce_ring_unmap(&((struct xroce_cq *)cq)->ring);
	free(cq);
	return 0;
}

static void read_entry(struct ibv_wc *wc, const struct xroce_cqe *cqe)
{
	*wc = (struct ibv_wc){
		.wr_id = cqe->wc.wr_id,
		.status = cqe->wc.status,
		.opcode = cqe->wc.opcode,
		.vendor_err = cqe->wc.vendor_err,
		.byte_len = cqe->wc.byte_len,
		.imm_data = cqe->wc.ex.imm_data,
		.qp_num = cqe->wc.qp_num,
		.src_qp = cqe->wc.src_qp,
		.wc_flags = cqe->wc.wc_flags,
		.pkey_index = cqe->wc.pkey_index,
		.sl = cqe->wc.sl,
	};
}

static int poll_cq(struct ibv_cq *cq, int count, struct ibv_wc *wc)
{
	struct xroce_ring *ring = &((struct xroce_cq *)cq)->ring;
	uint32_t flags = xroce_acquire(&ring->header->flags);
	uint32_t consumer, producer;
	int polled = 0;

	pthread_spin_lock(&ring->lock);
	consumer = ring->header->consumer;
	producer = xroce_acquire(&ring->header->producer);
	while (polled < count && consumer != producer)
		read_entry(&wc[polled++], xroce_ring_entry(ring, consumer++));
	if (polled)
		xroce_release(&ring->header->consumer, consumer);
	pthread_spin_unlock(&ring->lock);

	/* A queue that has ended gives up what it holds, and then says so. */
	if (polled || consumer != producer)
		return polled;
	if (flags & XROCE_RING_DEAD)
		return -EIO;
	return flags & XROCE_RING_OVERRUN ? -EOVERFLOW : 0;
}

static int req_notify_cq(struct ibv_cq *cq, int solicited_only)
{
	struct xroce_ring_header *header = ((struct xroce_cq *)cq)->ring.header;
	uint32_t never = XROCE_WAKE_NEVER;

	/* A request for solicited completions does not narrow one for all. */
	if (solicited_only)
		__atomic_compare_exchange_n(&header->wake, &never, XROCE_WAKE_SOLICITED, false,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	else
		xroce_release(&header->wake, XROCE_WAKE_ALWAYS);
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	return xroce_acquire(&header->flags) & XROCE_RING_DEAD ? EIO : 0;
}

const struct verbs_context_ops xroce_cq_ops = {
	.create_cq = create_cq,
	.destroy_cq = destroy_cq,
	.poll_cq = poll_cq,
	.req_notify_cq = req_notify_cq,
};
