// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "buffer.h"
#include "completion.h"
#include "late.h"
#include "threads.h"
#include "timer.h"

#define MAX_LENGTH	(1024 * 1024)
#define ARRIVAL_TIME	(20 * MSEC)
#define LATENESS	(250 * MSEC)	/* outlasts a sleep that stands in for a poll */

static struct {
	struct request *receive;	/* NULL if there is none */
	struct checked_qp *qp;
	size_t length;
	char *old_bytes;
	char *message;
	uint64_t deadline;
} late;

static void *address_of(const struct span *span)
{
	return (void *)(uintptr_t)(span->mr->address + span->sge.addr - span->mr->iova);
}

/*
 * Copies between @bytes and the start of the receive's buffer, unless the program has let go of
 * that. @copy is process_vm_readv() or process_vm_writev(), which fail where memcpy() would crash.
 */
static bool transfer(typeof(process_vm_readv) copy, char *bytes, size_t length)
{
	struct iovec parts[late.receive->num_spans];
	unsigned int count = 0;

	for_each_span(late.receive) {
		struct xroce_verdict verdict = try_span(span, span->sge.length, 0);

		if (verdict.reason || verdict.flags & XROCE_VERDICT_STALE)
			return false;
		if (span->mr)
			parts[count++] = (struct iovec){ address_of(span), span->sge.length };
	}
	return copy(getpid(), &(struct iovec){ bytes, length }, 1, parts, count, 0) ==
	       (ssize_t)length;
}

static void forget(void)
{
	free(late.old_bytes);
	late.receive = NULL;
}

/* Returns the receive that @send will take at @peer, if no other sender comes between. */
static struct request *find_receive(const struct request *send, struct checked_qp *peer)
{
	struct request *receive = TAILQ_FIRST(peer->srq ? &peer->srq->rq.requests :
							  &peer->rq.requests);
	const struct request *earlier = send->qp->unfinished;

	drain(peer->recv_cq);
	while (receive && receive->state == FINISHED)
		receive = TAILQ_NEXT(receive, link);
	for (; receive && earlier != send; earlier = TAILQ_NEXT(earlier, link))
		if (needs_receive(earlier) && earlier->state != FINISHED)
			receive = TAILQ_NEXT(receive, link);
	return receive;
}

void save_receive_buffer(const struct request *send)
{
	if (!needs_receive(send) || remote_right(send) || !send->length ||
	    send->length > MAX_LENGTH || !site_is_new(send->site))
		return;
	late.qp = find_own_peer(send->qp);
	if (!late.qp || !late.qp->recv_cq || count_threads() != 1)
		return;
	late.receive = find_receive(send, late.qp);
	if (!late.receive)
		return;

	late.length = send->length;
	late.old_bytes = allocate(2 * late.length);
	late.message = late.old_bytes + late.length;
	if (late.length > late.receive->length ||
	    !transfer(process_vm_readv, late.old_bytes, late.length))
		forget();
}

void withhold_message(void)
{
	const struct ib_uverbs_wc *wc;
	uint64_t end = now() + ARRIVAL_TIME;

	if (!late.receive)
		return;
	for (drain(late.qp->recv_cq); late.receive->state != FINISHED && now() < end;
	     drain(late.qp->recv_cq))
		usleep(100);

	wc = &late.receive->cqe.wc;
	if (late.receive->state != FINISHED || wc->status || wc->qp_num != late.qp->number ||
	    wc->byte_len != late.length || !transfer(process_vm_readv, late.message, late.length)) {
		forget();
		return;
	}
	transfer(process_vm_writev, late.old_bytes, late.length);
	late.deadline = now() + LATENESS;
	wake_at(late.deadline);
}

void place_message(void)
{
	if (!late.receive)
		return;
	/* The program may be watching the last byte. */
	transfer(process_vm_writev, late.message, late.length - 1);
	transfer(process_vm_writev, late.message, late.length);
	forget();
}

void place_message_of(const struct request *receive)
{
	if (receive == late.receive)
		place_message();
}

void place_overdue_message(void)
{
	if (late.receive && now() < late.deadline)
		wake_at(late.deadline);
	else
		place_message();
}
