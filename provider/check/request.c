// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>
#include <string.h>

#include "../wqe.h"
#include "buffer.h"

size_t wqe_size(const struct xroce_send_wqe *wqe)
{
	return sizeof(*wqe) +
	       wqe->count * (wqe->flags & XROCE_SEND_INLINE ? 1 : sizeof(struct xroce_sge));
}

/* @more is the room that is needed behind the spans. */
static struct request *new_request(struct ibv_context *context, const struct xroce_sge *sges,
				   uint32_t count, size_t more)
{
	struct request *request = allocate(sizeof(*request) + count * sizeof(struct span) + more);

	request->has_slot = true;
	request->num_spans = count;
	for_each_span(request) {
		span->request = request;
		span->sge = *sges++;
		request->length += span->sge.length;
		if (span->sge.length)
			span->mr = hold_object(find_region(context, span->sge.key));
		if (span->mr)
			LIST_INSERT_HEAD(&span->mr->spans, span, link);
	}
	__atomic_add_fetch(&run->requests, 1, __ATOMIC_RELAXED);
	return request;
}

struct request *new_send(struct checked_qp *qp, const struct xroce_send_wqe *wqe, struct site *site)
{
	bool is_inline = wqe->flags & XROCE_SEND_INLINE;
	struct request *send = new_request(qp->object.context, (const void *)(wqe + 1),
					   is_inline ? 0 : wqe->count, wqe_size(wqe));

	send->wqe = memcpy(send->spans + send->num_spans, wqe, wqe_size(wqe));
	send->qp = qp;
	send->site = site;
	send->wr_id = wqe->wr_id;
	send->serial = ++qp->serials;
	send->signaled = qp->signal_all || wqe->flags & XROCE_SEND_SIGNALED;
	if (is_inline)
		send->length = wqe->count;

	TAILQ_INSERT_TAIL(&qp->sends, send, link);
	qp->unfinished = qp->unfinished ?: send;
	qp->held = qp->held ?: send;
	qp->signaled += send->signaled;
	return send;
}

struct request *new_receive(struct receive_queue *rq, const struct ibv_recv_wr *wr,
			    struct site *site)
{
	struct request *receive = new_request(rq->owner->context, (const void *)wr->sg_list,
					      wr->num_sge, 0);

	receive->rq = rq;
	receive->site = site;
	receive->wr_id = wr->wr_id;
	receive->state = STARTED;
	TAILQ_INSERT_TAIL(&rq->requests, receive, link);
	rq->count++;
	return receive;
}

void free_slot(struct request *request)
{
	struct checked_qp *qp = request->qp;

	if (!request->has_slot)
		return;
	request->has_slot = false;
	if (!qp) {
		request->rq->count--;
		return;
	}
	qp->signaled -= request->signaled;
	if (!qp->object.dying)
		__atomic_fetch_add(&qp->real->sq.retired, 1, __ATOMIC_RELEASE);
}

void free_request(struct request *request)
{
	free_slot(request);
	forget_buffers(request);
	for_each_span(request) {
		if (span->mr)
			LIST_REMOVE(span, link);
		put_object(span->mr);
	}
	TAILQ_REMOVE(request->rq ? &request->rq->requests : &request->qp->sends, request, link);
	free(request);
}

const char *noun_of(const struct request *request)
{
	if (request->rq)
		return "receive";
	switch (request->wqe->opcode) {
	case IBV_WR_RDMA_WRITE:
	case IBV_WR_RDMA_WRITE_WITH_IMM:
		return "RDMA write";
	case IBV_WR_RDMA_READ:
		return "RDMA read";
	case IBV_WR_ATOMIC_CMP_AND_SWP:
		return "compare-and-swap";
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		return "fetch-and-add";
	case IBV_WR_ATOMIC_WRITE:
		return "atomic write";
	case IBV_WR_LOCAL_INV:
		return "invalidation";
	case IBV_WR_BIND_MW:
		return "bind";
	case XROCE_WR_FLUSH:
		return "flush";
	default:
		return "send";
	}
}

struct ibv_pd *pd_of(const struct request *request)
{
	return request->rq ? request->rq->pd : request->qp->rq.pd;
}

const struct object *owner_of(const struct request *request)
{
	return request->rq ? request->rq->owner : &request->qp->object;
}

unsigned int remote_right(const struct request *send)
{
	switch (send->wqe->opcode) {
	case IBV_WR_RDMA_WRITE:
	case IBV_WR_RDMA_WRITE_WITH_IMM:
	case IBV_WR_ATOMIC_WRITE:
		return IBV_ACCESS_REMOTE_WRITE;
	case IBV_WR_RDMA_READ:
		return IBV_ACCESS_REMOTE_READ;
	case IBV_WR_ATOMIC_CMP_AND_SWP:
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		return IBV_ACCESS_REMOTE_ATOMIC;
	default:
		return 0;
	}
}
