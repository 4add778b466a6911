// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "completion.h"
#include "failure.h"
#include "peer.h"
#include "schedule.h"
#include "sleep.h"
#include "timer.h"

#define MAX_HIDDEN_POLLS	3

void promise_completion(struct request *send)
{
	struct checked_cq *cq = send->qp->send_cq;
	uint32_t needed = ++cq->promised + cq->count - cq->failures;

	if (needed <= cq->size || cq->overrun || !is_working(send->qp))
		return;
	report(FINDING(CQ_OVERRUN, &cq->object, {
			CALL("The request was posted", send->site),
			CALL("The CQ was made", cq->object.created),
		}),
	       "With this %s, %u completions can await a poll at once, but the CQ was made for %u",
	       noun_of(send), needed, cq->size);
	cq->too_small = true;
}

/* Flushes are not the program's fault, and programs often leave no room for them. */
static void check_room(struct checked_cq *cq, const struct request *request)
{
	if (cq->count - cq->failures <= cq->size || cq->overrun)
		return;
	cq->overrun = true;
	if (!cq->too_small)
		report(FINDING(CQ_OVERRUN, &cq->object, {
				CALL("The request was posted", request->site),
				CALL("The CQ was made", cq->object.created),
			}),
		       "This %s completed while the CQ held all the %u completions that it was made for",
		       noun_of(request), cq->size);
	xroce_call_on_cq(cq->object.context, XROCE_METHOD_OVERRUN, cq->object.handle);
}

static void move_to(struct request_list *list, struct request *request)
{
	if (request->cq_list)
		TAILQ_REMOVE(request->cq_list, request, cq_link);
	if (list)
		TAILQ_INSERT_TAIL(list, request, cq_link);
	request->cq_list = list;
}

/* A result is not hidden, since its data can be seen already. */
static void add_completion(struct checked_cq *cq, struct request *request)
{
	request->due_poll = cq->polls +
			    (has_result(request) ? 0 : roll(&cq->dice, MAX_HIDDEN_POLLS + 1));
	move_to(&cq->hidden[!!request->rq], request);
	cq->count++;
	cq->failures += !!request->cqe.wc.status;
	if (request->cqe.wc.status)
		explain_failure(request);
	check_room(cq, request);
}

void remove_completion(struct checked_cq *cq, struct request *request)
{
	if (!request->cq_list)
		return;
	if (request->cq_list == &cq->visible)
		acquit(cq, 1);
	move_to(NULL, request);
	cq->count--;
	cq->failures -= !!request->cqe.wc.status;
}

/* To the program, the first of the two has failed if either has, and the second was flushed. */
static void restore_order(struct request *first, struct request *second)
{
	if (!first->cqe.wc.status)
		return;
	if (second->cqe.wc.status == IBV_WC_RETRY_EXC_ERR)
		first->cqe.wc.status = IBV_WC_RETRY_EXC_ERR;
	if (!second->cqe.wc.status || second->cqe.wc.status == IBV_WC_RETRY_EXC_ERR)
		second->cqe.wc.status = IBV_WC_WR_FLUSH_ERR;
}

static void complete_in_order(struct checked_qp *qp)
{
	struct request *send;

	while ((send = qp->unfinished) && send->state == FINISHED) {
		qp->unfinished = TAILQ_NEXT(send, link);
		if (send->overtaken)
			restore_order(send, qp->unfinished);
		qp->send_cq->promised -= send->signaled;
		if (send->signaled || send->cqe.wc.status)
			add_completion(qp->send_cq, send);
	}
}

static void finish(struct checked_cq *cq, const struct xroce_cqe *cqe)
{
	struct request *request = (struct request *)(uintptr_t)cqe->wc.wr_id;

	request->state = FINISHED;
	request->cqe = *cqe;
	request->cqe.wc.wr_id = request->wr_id;
	if (request->rq) {
		add_completion(cq, request);
		return;
	}
	if (request->split)
		request->cqe.wc.byte_len = request->length;
	request->qp->in_flight--;
	compare_ends(request->qp);
	complete_in_order(request->qp);
}

/* The end of a split write has its QP's address for a wr_id, with the lowest bit set. */
static void finish_tail(const struct xroce_cqe *cqe)
{
	struct checked_qp *qp = (struct checked_qp *)(uintptr_t)(cqe->wc.wr_id - 1);

	qp->in_flight--;
	qp->tail_in_flight = false;
}

static bool take(struct xroce_ring *ring, struct xroce_cqe *cqe)
{
	bool any;

	pthread_spin_lock(&ring->lock);
	any = ring->header->consumer != xroce_acquire(&ring->header->producer);
	if (any) {
		*cqe = *(struct xroce_cqe *)xroce_ring_entry(ring, ring->header->consumer);
		xroce_release(&ring->header->consumer, ring->header->consumer + 1);
	}
	/* A real receive queue is free at once, since the checker keeps the program's limit. */
	if (any && cqe->wc.opcode & IBV_WC_RECV)
		__atomic_fetch_add(&((struct xroce_ring *)(uintptr_t)cqe->queue)->retired,
				   cqe->places, __ATOMIC_RELEASE);
	pthread_spin_unlock(&ring->lock);
	return any;
}

void drain(struct checked_cq *cq)
{
	struct xroce_cqe cqe;

	while (cq && take(&cq->real->ring, &cqe)) {
		if (cqe.wc.wr_id & 1)
			finish_tail(&cqe);
		else
			finish(cq, &cqe);
	}
}

void disarm(struct checked_cq *cq)
{
	set_armed(cq, NOT_ARMED);
	acquit(cq, UINT32_MAX);
}

void raise_event(struct checked_cq *cq)
{
	disarm(cq);
	xroce_call_on_cq(cq->object.context, XROCE_METHOD_NOTIFY, cq->listener.handle);
}

bool brings_event(const struct request *request, enum arming armed)
{
	return armed == ARMED_ALL || (armed && (request->cqe.solicited || request->cqe.wc.status));
}

/* Receives go first: a program must not count on seeing a send complete before its answer. */
void reveal(struct checked_cq *cq, bool all)
{
	for (int list = 1; list >= 0; list--) {
		struct request *request;

		while ((request = TAILQ_FIRST(&cq->hidden[list])) &&
		       (all || cq->polls >= request->due_poll)) {
			move_to(&cq->visible, request);
			if (brings_event(request, cq->armed))
				raise_event(cq);
		}
	}
}

void announce(struct checked_cq *cq)
{
	if (!cq || !cq->armed)
		return;
	xroce_poll_ops.req_notify_cq(&cq->real->ibv, false);
	drain(cq);
	if (!under_observation(cq))
		reveal(cq, true);
}

void reveal_all_of(struct checked_qp *qp)
{
	struct checked_cq *cqs[] = { qp->send_cq, qp->recv_cq };

	for (int i = 0; i < 2; i++) {
		drain(cqs[i]);
		if (cqs[i])
			reveal(cqs[i], true);
	}
}

static bool awaits_poll(const struct request *request)
{
	return request->cq_list && !request->cqe.wc.status;
}

static void discard_list(struct request_list *list, struct checked_cq *cq, bool all)
{
	struct request *request, *next;

	for (request = TAILQ_FIRST(list); request; request = next) {
		next = TAILQ_NEXT(request, link);
		free_slot(request);
		if (all || !awaits_poll(request)) {
			remove_completion(cq, request);
			free_request(request);
		}
	}
}

void discard_requests(struct checked_qp *qp, bool all)
{
	unschedule(qp);
	for (; qp->unfinished; qp->unfinished = TAILQ_NEXT(qp->unfinished, link))
		qp->send_cq->promised -= qp->unfinished->signaled;
	qp->held = NULL;
	qp->in_flight = 0;
	qp->tail_in_flight = false;
	discard_list(&qp->sends, qp->send_cq, all);
	discard_list(&qp->rq.requests, qp->recv_cq, all);
}

void discard_completions(struct checked_cq *cq, const struct receive_queue *rq,
			 const struct checked_qp *qp)
{
	struct request_list *lists[] = { &cq->hidden[1], &cq->visible };
	struct request *request, *next;

	for (int i = 0; i < 2; i++) {
		for (request = TAILQ_FIRST(lists[i]); request; request = next) {
			next = TAILQ_NEXT(request, cq_link);
			if (request->rq != rq || (qp && request->cqe.wc.qp_num != qp->number))
				continue;
			remove_completion(cq, request);
			free_request(request);
		}
	}
}
