// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <search.h>
#include <string.h>

#include "claim.h"

#define GRH_BYTES	40

/* Each rkey of each peer has a space too. */
enum { RECEIVE_SPACE, RESULT_SPACE };

/* The claims in the tree never overlap, so any that overlaps a key counts as equal to it. */
static void *claims;

static int compare_claims(const void *left, const void *right)
{
	const struct claim *a = left, *b = right;

	return order_of(a->space, b->space) ?: (a->start >= b->end) - (a->end <= b->start);
}

/* Returns the span's bytes in the process's address space. They are none if its key is wrong. */
static struct claim bytes_of(const struct span *span, uint64_t space)
{
	const struct checked_mr *mr = span->mr;
	uint64_t offset = mr ? span->sge.addr - mr->iova : 0;

	if (!mr || offset >= mr->length || span->sge.length > mr->length - offset)
		return (struct claim){};
	return (struct claim){
		.space = space,
		.start = mr->address + offset,
		.end = mr->address + offset + span->sge.length,
	};
}

static const struct claim *find_claim(struct claim bytes, uint64_t space)
{
	bytes.space = space;
	return bytes.start < bytes.end ? tree_find(&claims, &bytes, compare_claims) : NULL;
}

static void stake(struct claim *claim, struct claim bytes, struct request *request)
{
	*claim = bytes;
	if (bytes.start < bytes.end && tree_add(&claims, claim, compare_claims) == claim)
		claim->request = request;
}

static void drop(struct claim *claim)
{
	if (claim->request)
		tdelete(claim, &claims, compare_claims);
	claim->request = NULL;
}

void drop_claims(struct request *request)
{
	for_each_span(request)
		drop(&span->claim);
	drop(&request->remote);
}

/* Whether a fence makes @later wait for the read or atomic @earlier. */
static bool is_fenced(const struct request *earlier, const struct request *later)
{
	return earlier->qp && earlier->qp == later->qp && earlier->serial <= later->qp->fenced_read;
}

/* A program may give the buffers of a failed QP to a new one, without polling the flushes. */
static bool is_void(const struct request *request, const struct request *beside)
{
	const struct object *owner = owner_of(request);

	if (request->state == FINISHED)
		return request->cqe.wc.status;
	return owner != owner_of(beside) && owner->kind == &qp_kind &&
	       !is_working((const struct checked_qp *)owner);
}

static void report_overlap(const struct claim *earlier, struct claim bytes,
			   const struct request *request, const char *where)
{
	uint64_t start = bytes.start > earlier->start ? bytes.start : earlier->start;
	uint64_t end = bytes.end < earlier->end ? bytes.end : earlier->end;

	if (is_fenced(earlier->request, request) || is_void(earlier->request, request))
		return;
	report(FINDING(OVERLAPPING_WRITES, owner_of(request), {
			CALL("The later request was posted", request->site),
			CALL("The earlier one was posted", earlier->request->site),
		}),
	       "This %s and an outstanding %s both write the %" PRIu64 " bytes at %#" PRIx64 "%s",
	       noun_of(request), noun_of(earlier->request), end - start, start, where);
}

/* Programs let all their datagrams share a place for the GRH, which they do not read. */
static bool is_for_grh(const struct span *span)
{
	const struct object *owner = owner_of(span->request);

	return span->request->rq && span == span->request->spans &&
	       span->request->num_spans > 1 && span->sge.length == GRH_BYTES &&
	       (owner->kind != &qp_kind || ((const struct checked_qp *)owner)->type == IBV_QPT_UD);
}

static void stake_target(struct span *span)
{
	struct request *request = span->request;
	struct claim bytes = bytes_of(span, request->rq ? RECEIVE_SPACE : RESULT_SPACE);
	const struct claim *other;

	if (is_for_grh(span))
		return;
	other = find_claim(bytes, RECEIVE_SPACE) ?: find_claim(bytes, RESULT_SPACE);
	if (other && other->request != request)
		report_overlap(other, bytes, request, "");
	stake(&span->claim, bytes, request);
}

static void report_unfenced(const struct checked_qp *qp, const struct site *site, const char *noun,
			    const struct request *read, const char *why)
{
	report(FINDING(MISSING_FENCE, &qp->object, {
			CALL("The later request was posted", site),
			CALL("The earlier one was posted", read->site),
		}),
	       "This %s takes bytes that an outstanding %s has yet to bring, %s", noun,
	       noun_of(read), why);
}

static void check_source(const struct span *span)
{
	const struct claim *read = find_claim(bytes_of(span, 0), RESULT_SPACE);
	struct request *send = span->request;

	if (!read || is_fenced(read->request, send) || is_void(read->request, send))
		return;
	send->blamed = true;
	report_unfenced(send->qp, send->site, noun_of(send), read->request,
			read->request->qp == send->qp ? "and has no IBV_SEND_FENCE" :
							"on another QP, where no fence helps");
}

void check_inline_source(const struct checked_qp *qp, const void *address, size_t length)
{
	struct claim bytes = { .start = (uintptr_t)address, .end = (uintptr_t)address + length };
	const struct claim *read = find_claim(bytes, RESULT_SPACE);

	if (read && is_working(read->request->qp))
		report_unfenced(qp, current_site(), "inline request", read->request,
				"and copies them at once, so no fence helps");
}

/* One QP keeps its writes in order. Two do not. */
static void stake_remote(struct request *write)
{
	const union ibv_gid *peer = &write->qp->attr.ah_attr.grh.dgid;
	uint64_t host = (peer->global.subnet_prefix ^ peer->global.interface_id) | 1;
	struct claim bytes = {
		.space = (host ^ host << 32) >> 32 << 32 | write->wqe->remote.rkey,
		.start = write->wqe->remote.addr,
		.end = write->wqe->remote.addr + write->length,
	};
	const struct claim *other = find_claim(bytes, bytes.space);

	if (other && other->request->qp != write->qp)
		report_overlap(other, bytes, write, " of the peer, through different QPs");
	stake(&write->remote, bytes, write);
}

void stake_claims(struct request *request)
{
	struct checked_qp *qp = request->qp;

	if (qp && request->wqe->flags & XROCE_SEND_FENCE)
		qp->fenced_read = qp->last_read;
	if (has_result(request))
		qp->last_read = request->serial;

	for_each_span(request) {
		if (request->rq || has_result(request))
			stake_target(span);
		else
			check_source(span);
	}
	if (qp && remote_right(request) == IBV_ACCESS_REMOTE_WRITE &&
	    request->wqe->opcode != IBV_WR_ATOMIC_WRITE)
		stake_remote(request);
}

bool device_may_write(const struct span *source)
{
	struct claim bytes = bytes_of(source, RESULT_SPACE);
	struct request *later = source->request;

	while ((later = TAILQ_NEXT(later, link))) {
		for_each_span(later) {
			struct claim target = bytes_of(span, RESULT_SPACE);

			if (has_result(later) && later->state != HELD &&
			    !compare_claims(&target, &bytes))
				return true;
		}
	}
	return find_claim(bytes, RECEIVE_SPACE);
}
