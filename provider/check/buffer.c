// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * By the verbs, a buffer is the adapter's until the completion is polled. But an answer from the
 * peer shows just as well that a message has arrived, and programs rely on that. So a started send
 * is watched only until the program may have had one: a receive on any QP, or any request on its
 * own.
 */
#include "buffer.h"
#include "claim.h"
#include "completion.h"
#include "late.h"

/* A longer request from a site that is no longer new is checked in full only now and then. */
#define ALWAYS_THOROUGH		1024
#define THOROUGH_CALLS		64
#define THOROUGH_ODDS		16

static struct request_list watched = TAILQ_HEAD_INITIALIZER(watched);

struct xroce_verdict try_span(const struct span *span, uint32_t length, uint32_t flags)
{
	const struct request *request = span->request;
	struct xroce_access access = {
		.sge = { span->sge.addr, length, span->sge.key },
		.rights = request->rq || has_result(request) ? IBV_ACCESS_LOCAL_WRITE : 0,
		.flags = flags,
	};
	struct xroce_verdict verdict = {};

	if (length && !owner_of(request)->dying)
		xroce_try_access(owner_of(request)->context, pd_of(request)->handle, access,
				 &verdict);
	/* The driver has compared the pages of an imported region with this process's. */
	if (span->mr && span->mr->foreign)
		verdict.flags &= ~XROCE_VERDICT_STALE;
	return verdict;
}

static void report_stale(const struct span *span, const char *when)
{
	const struct request *request = span->request;

	report(FINDING(STALE_REGION, &span->mr->object, {
			CALL("The request was posted", request->site),
			CALL("The region was registered", span->mr->object.created),
		}),
	       "The memory at %#llx was unmapped or replaced %s, so this %s uses pages that the program no longer has",
	       span->sge.addr, when, noun_of(request));
}

void try_remote(struct request *send)
{
	const struct xroce_send_wqe *wqe = send->wqe;
	struct xroce_access access = {
		.sge = { wqe->remote.addr, send->length, wqe->remote.rkey },
		.rights = remote_right(send),
		.srqn = wqe->srqn,
	};
	const struct checked_mr *mr;

	if (send->tried || !access.rights || !send->length)
		return;
	if (access.rights == IBV_ACCESS_REMOTE_ATOMIC)
		access.sge.length = sizeof(uint64_t);
	else if (!send->thorough && is_reliable(send->qp))
		access.sge.length = 1;
	send->tried = true;
	send->peer_seen = !xroce_try_access(send->qp->object.context, send->qp->object.handle,
					    access, &send->verdict);
	if (!(send->verdict.flags & XROCE_VERDICT_STALE))
		return;

	mr = find_region(NULL, wqe->remote.rkey);
	report(FINDING(STALE_REGION, &send->qp->object, {
			CALL("The request was posted", send->site),
			CALL("The region was registered", mr ? mr->object.created : NULL),
		}),
	       "The peer has unmapped or replaced the memory at %#llx since it registered %s, so this %s uses pages that it no longer has",
	       wqe->remote.addr, format_name("mr", send->verdict.mrn, &send->verdict.label).text,
	       noun_of(send));
}

static bool is_thorough(const struct request *request)
{
	return request->length <= ALWAYS_THOROUGH || request->site->calls <= THOROUGH_CALLS ||
	       !((request->site->calls + run->seed) % THOROUGH_ODDS);
}

/* A fenced request may send what a read has yet to bring. */
static bool source_is_final(const struct request *request)
{
	return !request->rq && !has_result(request) &&
	       request->qp->unfinished->serial > request->qp->fenced_read;
}

void note_buffers(struct request *request)
{
	stake_claims(request);
	request->thorough = is_thorough(request);
	for_each_span(request) {
		bool sum = request->thorough && source_is_final(request);
		struct xroce_verdict verdict;

		if (!span->mr)
			continue;
		verdict = try_span(span, request->thorough ? span->sge.length : 1,
				   sum ? XROCE_ACCESS_CHECKSUM : 0);
		span->checksum = verdict.checksum;
		span->has_checksum = sum && !verdict.reason;
		if (verdict.flags & XROCE_VERDICT_STALE) {
			report_stale(span, "after it was registered");
			request->blamed = true;
		}
	}
}

/* Notes which sends may have been answered by a request from the QP's peer. */
static void listen_for_answer(struct checked_qp *qp)
{
	uint32_t psn = query_attr(qp).rq_psn;

	if (psn != qp->heard_psn)
		qp->answered = qp->held ? qp->held->serial - 1 : qp->serials;
	qp->heard_psn = psn;
}

static bool may_know_it_arrived(const struct request *send)
{
	if (send->state == HELD)
		return false;
	listen_for_answer(send->qp);
	return !send->watched || send->serial <= send->qp->answered;
}

static bool is_still_needed(const struct request *request)
{
	return request->rq || (is_working(request->qp) && !may_know_it_arrived(request));
}

static void report_changed(const struct span *span)
{
	const struct request *send = span->request;

	report(FINDING(BUFFER_CHANGED, owner_of(send), { CALL("It was posted", send->site) }),
	       "The %u bytes of this %s, at %#llx, changed before its completion was polled",
	       span->sge.length, noun_of(send), span->sge.addr);
}

static void compare(struct request *request)
{
	for_each_span(request) {
		struct xroce_verdict verdict;

		if (!span->mr || !request->thorough || request->blamed || request->cqe.wc.status)
			continue;
		verdict = try_span(span, span->sge.length,
				   span->has_checksum ? XROCE_ACCESS_CHECKSUM : 0);
		if (verdict.flags & XROCE_VERDICT_STALE) {
			request->blamed = true;
			if (is_still_needed(request))
				report_stale(span, "before the completion");
		} else if (span->has_checksum && verdict.flags && !verdict.reason &&
			   verdict.checksum != span->checksum) {
			span->has_checksum = false;
			if (is_still_needed(request) && !device_may_write(span))
				report_changed(span);
		}
	}
}

void check_buffers_at_start(struct request *send)
{
	if (!has_result(send))
		compare(send);
	try_remote(send);
	drop_claims(send);
	if (!send->num_spans)
		return;
	/* What came before this send is no answer to it. */
	if (site_is_new(send->site))
		listen_for_answer(send->qp);
	send->watched = true;
	TAILQ_INSERT_TAIL(&watched, send, watch_link);
}

static void stop_watching(struct request *send)
{
	if (send->watched)
		TAILQ_REMOVE(&watched, send, watch_link);
	send->watched = false;
}

void check_buffers_at_end(struct request *request)
{
	if (request->rq || request->watched)
		compare(request);
	while (request->rq && !TAILQ_EMPTY(&watched)) {
		compare(TAILQ_FIRST(&watched));
		stop_watching(TAILQ_FIRST(&watched));
	}
}

void forget_buffers(struct request *request)
{
	place_message_of(request);
	drop_claims(request);
	stop_watching(request);
}

/* A receive may never be used, so it is reported only if it fails. */
void check_region_unused(struct checked_mr *mr, const char *verb)
{
	struct span *span;

	LIST_FOREACH(span, &mr->spans, link) {
		struct request *send = span->request;

		place_message_of(span->request);
		if (send->rq || send->blamed || send->qp->object.dying)
			continue;
		drain(send->qp->send_cq);
		/* An unsignaled request may be the last, so it counts only while it runs. */
		if ((send->state == FINISHED && !send->signaled) || !is_still_needed(send))
			continue;
		send->blamed = true;
		report(FINDING(EARLY_RELEASE, &mr->object, {
				CALL("It was called", current_site()),
				CALL("The request was posted", send->site),
			}),
		       "%s() was called before the completion of the %s that uses the region", verb,
		       noun_of(send));
	}
}
