// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A send is held until the program has polled a few times. A program may also wait without polling,
 * so each hold has a deadline. That is long at first, and shrinks each time that it passes, so a
 * site costs a bounded time.
 */
#include <string.h>

#include "buffer.h"
#include "failure.h"
#include "late.h"
#include "peer.h"
#include "schedule.h"
#include "timer.h"

#define FIRST_HOLD		(250 * MSEC)	/* outlasts a sleep that stands in for a poll */
#define FIRST_HOLD_IF_ARMED	(20 * MSEC)
#define RESTORED_HOLD		MSEC
#define SHORTEST_HOLD		(100 * USEC)
#define NEW_SITE_DELAY		MSEC		/* no poll shortens this */
#define MAX_POLLS		5
/* For so long, others can see that one request has overtaken another. */
#define NEW_SITE_GAP		(5 * MSEC)
#define GAP			(50 * USEC)
/* One in so many requests of an old site is treated as awkwardly as those of a new one. */
#define ODDS			16
#define TAIL_BYTES		8
#define RNR_FOREVER		7

static TAILQ_HEAD(qp_list, checked_qp) waiting = TAILQ_HEAD_INITIALIZER(waiting);
static struct checked_qp *yielder;	/* lets the next QP that posts go first */
static uint64_t polls;

void unschedule(struct checked_qp *qp)
{
	if (qp->waiting)
		TAILQ_REMOVE(&waiting, qp, waiting_link);
	qp->waiting = false;
	if (yielder == qp)
		yielder = NULL;
}

static bool be_awkward(const struct request *send)
{
	return site_is_new(send->site) || !roll(&send->qp->dice, ODDS);
}

static void wait_until(struct checked_qp *qp, uint64_t not_before, uint64_t deadline)
{
	if (!qp->waiting)
		TAILQ_INSERT_TAIL(&waiting, qp, waiting_link);
	qp->waiting = true;
	qp->not_before = not_before;
	qp->deadline = deadline;
	wake_at(deadline);
}

static void leave_gap(struct checked_qp *qp)
{
	uint64_t end = now() + (site_is_new(qp->held->site) ? NEW_SITE_GAP : GAP);

	qp->due_poll = 0;
	wait_until(qp, end, end);
}

/* Writes a WQE into the device's ring. The device completes each, so the checker knows its end. */
static struct xroce_send_wqe *give(struct checked_qp *qp, const struct request *send,
				   uint32_t *index)
{
	struct xroce_send_wqe *wqe = xroce_ring_entry(&qp->device_sq, (*index)++);

	place_message();
	memcpy(wqe, send->wqe, wqe_size(send->wqe));
	wqe->wr_id = (uintptr_t)send;
	wqe->flags |= XROCE_SEND_SIGNALED;
	qp->in_flight++;
	return wqe;
}

static void start_one(struct request *send, uint32_t *index)
{
	struct xroce_send_wqe *wqe;

	compare_depth(send);
	check_buffers_at_start(send);
	check_unreliable_write(send);
	send->state = STARTED;
	wqe = give(send->qp, send, index);
	if (send->split && wqe->flags & XROCE_SEND_INLINE)
		wqe->count -= TAIL_BYTES;
	else if (send->split)
		((struct xroce_sge *)(wqe + 1))[wqe->count - 1].length -= TAIL_BYTES;
}

static void start_tail(struct request *write, uint32_t *index)
{
	struct xroce_send_wqe *wqe = give(write->qp, write, index);
	struct xroce_sge *sges = (struct xroce_sge *)(wqe + 1);

	write->split = true;
	write->qp->tail_in_flight = true;
	wqe->wr_id = (uintptr_t)write->qp | 1;
	wqe->remote.addr += write->length - TAIL_BYTES;
	if (wqe->flags & XROCE_SEND_INLINE) {
		memmove(sges, (char *)sges + wqe->count - TAIL_BYTES, TAIL_BYTES);
		wqe->count = TAIL_BYTES;
	} else {
		sges[0] = sges[wqe->count - 1];
		sges[0].addr += sges[0].length - TAIL_BYTES;
		sges[0].length = TAIL_BYTES;
		wqe->count = 1;
	}
}

static void ring_doorbell(struct checked_qp *qp, uint32_t index)
{
	pthread_spin_lock(&qp->device_sq.lock);
	xroce_ring_publish(&qp->device_sq, index, qp->ibv);
}

/* Only requests that will succeed change places, so errors come as they would have. */
static bool will_succeed(struct request *send)
{
	for_each_span(send)
		if (try_span(span, span->sge.length, 0).reason)
			return false;
	try_remote(send);
	return !remote_right(send) || (send->peer_seen && !send->verdict.reason && send->thorough);
}

static bool is_relaxed_write(struct request *send)
{
	if (send->wqe->opcode != IBV_WR_RDMA_WRITE || send->wqe->flags & XROCE_SEND_FENCE)
		return false;
	try_remote(send);
	return send->verdict.access & IBV_ACCESS_RELAXED_ORDERING;
}

/* A send that found no receive would hold up the read, which on an adapter it does not. */
static bool may_pass_read(const struct request *next)
{
	struct xroce_peer peer;

	if (next->wqe->flags & XROCE_SEND_FENCE || next->wqe->opcode == IBV_WR_SEND_WITH_INV)
		return false;
	if (needs_receive(next))
		return !xroce_query_peer(next->qp->ibv, &peer) &&
		       peer.receives > next->qp->in_flight;
	return remote_right(next) & ~IBV_ACCESS_REMOTE_READ;
}

/* As on PCIe, a write to relaxed memory may pass earlier writes, and no other write may. */
static bool may_pass_write(const struct request *write, struct request *next)
{
	uint64_t first = write->wqe->remote.addr, second = next->wqe->remote.addr;

	return is_relaxed_write(next) &&
	       (first + write->length <= second || second + next->length <= first);
}

static bool let_overtake(struct request *send)
{
	struct request *next = TAILQ_NEXT(send, link);

	if (!next || send->overtaken || send->split || send->wqe->flags & XROCE_SEND_FENCE)
		return false;
	if (send->wqe->opcode == IBV_WR_RDMA_READ ? !may_pass_read(next) :
	    send->wqe->opcode != IBV_WR_RDMA_WRITE || !may_pass_write(send, next))
		return false;
	return be_awkward(send) && will_succeed(send) && will_succeed(next);
}

static bool let_split(struct request *send)
{
	const struct checked_qp *qp = send->qp;

	return !send->split && !send->overtaken && send->length > TAIL_BYTES &&
	       !qp->tail_in_flight && qp->size < qp->device_sq.depth &&
	       (!send->num_spans || send->spans[send->num_spans - 1].sge.length >= TAIL_BYTES) &&
	       is_relaxed_write(send) && be_awkward(send) && will_succeed(send);
}

static void skip_started(struct checked_qp *qp)
{
	while (qp->held && qp->held->state != HELD)
		qp->held = TAILQ_NEXT(qp->held, link);
}

void start_all_of(struct checked_qp *qp)
{
	uint32_t index;

	if (!qp->held)
		return;
	unschedule(qp);
	compare_ends(qp);
	for (index = qp->device_sq.header->producer; qp->held; skip_started(qp))
		start_one(qp->held, &index);
	ring_doorbell(qp, index);
}

void start_all(void)
{
	place_message();
	while (!TAILQ_EMPTY(&waiting))
		start_all_of(TAILQ_FIRST(&waiting));
}

static void hold(struct checked_qp *qp)
{
	struct site *site = qp->held->site;
	uint64_t time = now();

	if (!site->hold)
		site->hold = any_armed() ? FIRST_HOLD_IF_ARMED : FIRST_HOLD;
	qp->due_poll = polls + 2 + roll(&qp->dice, MAX_POLLS - 1);
	wait_until(qp, time + (site_is_new(site) ? NEW_SITE_DELAY : 0), time + site->hold);
	if (!yielder && be_awkward(qp->held))
		yielder = qp;
}

/* Starts a QP's requests up to one that is overtaken or split, or up to the next result. */
static void start_some(struct checked_qp *qp, bool in_poll)
{
	uint32_t index = qp->device_sq.header->producer;
	bool reordered = false, pause = false;

	unschedule(qp);
	compare_ends(qp);
	while (qp->held && !reordered && !pause) {
		struct request *send = qp->held;

		if (let_overtake(send)) {
			send->overtaken = true;
			start_one(TAILQ_NEXT(send, link), &index);
		} else if (let_split(send)) {
			start_tail(send, &index);
		} else {
			start_one(send, &index);
			skip_started(qp);
			pause = qp->held && has_result(qp->held) && send->signaled &&
				site_is_new(qp->held->site);
		}
		reordered = send->state == HELD;
	}
	if (in_poll && !qp->held)
		save_receive_buffer(TAILQ_LAST(&qp->sends, request_list));
	ring_doorbell(qp, index);
	withhold_message();
	if (reordered)
		leave_gap(qp);
	else if (pause)
		hold(qp);
}

static bool posted_after_yielder(const struct checked_qp *qp)
{
	return yielder && qp == TAILQ_NEXT(yielder, waiting_link);
}

static void start_due(struct checked_qp *qp, bool in_poll)
{
	struct checked_qp *passed = NULL;

	if (qp == yielder && TAILQ_NEXT(qp, waiting_link))
		qp = TAILQ_NEXT(qp, waiting_link);
	if (posted_after_yielder(qp)) {
		passed = yielder;
		yielder = NULL;
	}
	start_some(qp, in_poll);
	if (passed)
		leave_gap(passed);
}

/* Starting a QP can change any other, so this begins again each time. */
static void start_each_due(bool by_polls)
{
	uint64_t time = now();
	struct checked_qp *qp = TAILQ_FIRST(&waiting);

	while (qp) {
		bool asked = by_polls && polls >= qp->due_poll && time >= qp->not_before;
		struct site *site = qp->held->site;

		if (!asked && time < qp->deadline) {
			qp = TAILQ_NEXT(qp, waiting_link);
			continue;
		}
		if (qp->due_poll && polls < qp->due_poll && site->hold > SHORTEST_HOLD)
			site->hold /= 4;
		else if (asked && site->hold < RESTORED_HOLD)
			site->hold *= 2;
		start_due(qp, by_polls);
		qp = TAILQ_FIRST(&waiting);
	}
}

void schedule_posts(struct checked_qp *qp)
{
	const struct site *site = qp->held ? qp->held->site : NULL;

	if (!site || qp->waiting)
		return;
	if (site->hold && site->hold <= SHORTEST_HOLD && !be_awkward(qp->held))
		start_some(qp, false);
	else
		hold(qp);
}

void schedule_poll(void)
{
	polls++;
	if (!TAILQ_EMPTY(&waiting))
		start_each_due(true);
}

void schedule_timer(void)
{
	const struct checked_qp *qp;

	start_each_due(false);
	place_overdue_message();
	TAILQ_FOREACH(qp, &waiting, waiting_link)
		wake_at(qp->deadline);
}

void start_impatient(void)
{
	struct checked_qp *qp, *next;

	for (qp = TAILQ_FIRST(&waiting); qp; qp = next) {
		next = TAILQ_NEXT(qp, waiting_link);
		if (needs_receive(qp->held) &&
		    (!is_reliable(qp) || qp->attr.rnr_retry != RNR_FOREVER))
			start_all_of(qp);
	}
}

struct request *find_held_datagram(const struct ibv_context *context, uint32_t ahn)
{
	const struct checked_qp *qp;

	TAILQ_FOREACH(qp, &waiting, waiting_link) {
		if (qp->type != IBV_QPT_UD || qp->object.context != context)
			continue;
		for (struct request *send = qp->held; send; send = TAILQ_NEXT(send, link))
			if (send->wqe->ud.ahn == ahn)
				return send;
	}
	return NULL;
}
