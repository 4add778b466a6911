// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/hash.h>

#include "transport/failover.h"

#define TIMEOUT_UNIT		4096ULL
#define RNR_RETRY_FOREVER	7

/* Software cannot answer as fast as the shortest timer values ask, and must not spin on them. */
#define MIN_TIMEOUT		(1ULL * NSEC_PER_MSEC)
#define MIN_RNR_DELAY		(100 * NSEC_PER_USEC)

/* A queue that keeps a packet for longer than this counts as a dead path. */
#define MAX_QUEUE_TIME		(10ULL * NSEC_PER_SEC)

#define MAX_EARLY_RETRIES	8
/* A backup has left a path that is cut by now, so a packet that is still unanswered was lost. */
#define BACKUP_OVERDUE		(40ULL * NSEC_PER_MSEC)
/* Each gap among read responses takes a round trip, so with more it is quicker to go back N. */
#define MAX_READ_GAPS		3
/* This is from RFC 8985, 6.2. */
#define REORDER_LOSSES		16

u64 xroce_retry_timeout(const struct xroce_qp *qp)
{
	return qp->primary.timeout ? max(TIMEOUT_UNIT << qp->primary.timeout, MIN_TIMEOUT) : 0;
}

u64 xroce_retry_patience(const struct xroce_qp *qp)
{
	return (qp->retry_cnt + 1) * xroce_retry_timeout(qp);
}

static void resend(struct xroce_qp *qp, enum xroce_resend_cause cause, u32 count, u64 now)
{
	struct xroce_retry *retry = &qp->retry;

	if (!retry->copies || retry->copied_psn != qp->req.unacked) {
		retry->copies = 0;
		retry->copied_psn = qp->req.unacked;
		retry->copies_for_gap = cause == XROCE_RESEND_GAP;
		retry->ticket = 0;
	}
	/* In a longer burst, some packets are duplicates even after a loss. */
	retry->copies = count == 1 || cause != XROCE_RESEND_GAP ||
			xroce_reorder_first(&qp->early_responses) ? retry->copies + 1 : 0;
	if (cause != XROCE_RESEND_GAP)
		xroce_macroflow_release(qp);

	retry->cause = cause;
	retry->resent_at = now;
	retry->of_read = xroce_send_has_response(xroce_sq_oldest(&qp->sq));
	retry->burst = cause == XROCE_RESEND_GAP ? count : retry->burst;
	retry->recovering = true;
	retry->gap_at = 0;
	retry->early_at = 0;
	if (cause != XROCE_RESEND_EARLY)
		retry->timeout_at = 0;
	xroce_requester_resend(qp, count);
}

static void end_recovery(struct xroce_retry *retry)
{
	retry->recovering = false;
	retry->burst = 0;
	retry->read_gaps = 0;
}

static void go_back_n(struct xroce_qp *qp)
{
	qp->retry.cause = XROCE_RESEND_NONE;
	end_recovery(&qp->retry);
	xroce_requester_rewind(qp, qp->req.unacked);
}

static u32 gap_length(const struct xroce_qp *qp)
{
	const struct xroce_packet *after = xroce_reorder_first(&qp->early_responses);

	if (after)
		return max(xroce_psn_diff(after->hdr.psn, qp->req.unacked), 1);
	/* A NAK names only the beginning of its gap. */
	return max(8 * qp->retry.burst, 1U);
}

static void note_ticket(struct xroce_retry *retry, u32 ticket)
{
	retry->ticket = ticket ?: retry->ticket;
}

static void fill_gap(struct xroce_qp *qp, u64 now)
{
	struct xroce_retry *retry = &qp->retry;
	u32 ticket = xroce_macroflow_congested(qp);

	xroce_qp_count(qp, XROCE_SEQUENCE_RETRIES);
	if (xroce_reorder_first(&qp->early_responses) && ++retry->read_gaps > MAX_READ_GAPS) {
		xroce_reorder_clear(qp, &qp->early_responses);
		retry->gap_at = 0;
		go_back_n(qp);
		return;
	}
	resend(qp, XROCE_RESEND_GAP, min(gap_length(qp), max(qp->share.window / 2, 1U)), now);
	note_ticket(retry, ticket);
	if (retry->reorder_losses && !--retry->reorder_losses)
		retry->reorder_quarters = 0;
}

static void time_out(struct xroce_qp *qp, u64 now)
{
	u64 rtt = max(qp->share.rtt.smoothed, qp->share.rtt.latest);
	struct xroce_retry *retry = &qp->retry;
	u32 ticket;

	xroce_qp_count(qp, XROCE_ACK_TIMEOUTS);
	retry->peer_not_ready = false;
	retry->timeout_at = 0;
	/* A dead peer cannot be told from a live one in less than a few round trips. */
	if (retry->retries >= qp->retry_cnt && now >= retry->waiting_since + 4 * rtt) {
		if (!xroce_failover_retries_exceeded(qp))
			xroce_requester_fail(qp, IB_WC_RETRY_EXC_ERR, XROCE_REASON_NONE);
		return;
	}
	if (!qp->retry_cnt)
		return;
	retry->retries += retry->retries < qp->retry_cnt;
	/* On a path longer than the timeout, so early or so many retries would only add load. */
	if (now < retry->waiting_since + rtt * 3 / 2 ||
	    (retry->cause && now < retry->resent_at + rtt / 4))
		return;

	ticket = xroce_macroflow_timed_out(qp);
	resend(qp, XROCE_RESEND_TIMEOUT, 1, now);
	note_ticket(retry, ticket);
}

/* Nothing was lost after all. */
static void undo(struct xroce_qp *qp)
{
	struct xroce_retry *retry = &qp->retry;

	retry->copies = 0;
	xroce_macroflow_undo(qp, retry->ticket);
	if (!retry->copies_for_gap) {
		/* The ACK timer does not back off, so a long round trip yields no other samples. */
		qp->share.sample = qp->req.stopwatch.doubtful ?: qp->share.sample;
		return;
	}
	retry->reorder_quarters = min(retry->reorder_quarters + 1, U8_MAX);
	retry->reorder_losses = REORDER_LOSSES;
}

/* The last resend has been acknowledged. */
static void judge_answer(struct xroce_qp *qp, u64 now)
{
	struct xroce_requester *req = &qp->req;
	struct xroce_retry *retry = &qp->retry;
	bool nothing_more = req->unacked == req->resend_end;

	/* So early an answer is for the original, which was only late (RFC 8985, 6.2). */
	if (retry->copies == 1 && now < retry->resent_at + qp->share.rtt.least / 2) {
		retry->cause = XROCE_RESEND_NONE;
		end_recovery(retry);
		undo(qp);
		return;
	}
	/* So is a response that goes on beyond what the retry has asked for. */
	if (retry->of_read && retry->more_to_come) {
		retry->cause = XROCE_RESEND_NONE;
		return;
	}
	if (nothing_more && !retry->ticket &&
	    (retry->cause == XROCE_RESEND_EARLY || retry->cause == XROCE_RESEND_TIMEOUT))
		retry->ticket = xroce_macroflow_congested(qp);
	retry->cause = XROCE_RESEND_NONE;
	/* A responder that is asked for a part of a read again gives up the rest of it. */
	if ((nothing_more || retry->of_read) && !retry->gap_at &&
	    xroce_psn_before(req->unacked, req->resume))
		go_back_n(qp);
}

void xroce_retry_poll(struct xroce_qp *qp, u64 now)
{
	const struct xroce_requester *req = &qp->req;
	struct xroce_retry *retry = &qp->retry;

	if (retry->cause && !xroce_psn_before(req->unacked, req->resend_end))
		judge_answer(qp, now);
	if (retry->recovering && !xroce_psn_before(req->unacked, req->resume))
		end_recovery(retry);
	if (xroce_timer_is_due(retry->rnr_until, now))
		retry->rnr_until = 0;

	if (xroce_timer_is_due(retry->gap_at, now)) {
		fill_gap(qp, now);
	} else if (xroce_timer_is_due(retry->timeout_at, now)) {
		time_out(qp, now);
	} else if (xroce_timer_is_due(retry->early_at, now)) {
		retry->early_retries++;
		resend(qp, XROCE_RESEND_EARLY, 1, now);
	}
}

void xroce_retry_postpone(struct xroce_qp *qp, u64 now)
{
	if (now < qp->retry.waiting_since + MAX_QUEUE_TIME)
		qp->retry.timeout_at = now + xroce_retry_timeout(qp);
}

static bool may_retry_early(const struct xroce_qp *qp, u64 now)
{
	const struct xroce_retry *retry = &qp->retry;

	return (now < qp->share.lossy_until || qp->backup.on) && qp->retry_cnt &&
	       qp->share.rtt.smoothed && retry->early_retries < MAX_EARLY_RETRIES;
}

/* The wait varies, or QPs whose packets have met in a full queue would meet there again. */
static u64 early_wait(const struct xroce_qp *qp, u64 now)
{
	u64 overdue = max(xroce_rtt_overdue(&qp->share.rtt),
			  now < qp->share.lossy_until ? 0 : BACKUP_OVERDUE);
	u64 wait = min(overdue << qp->retry.early_retries, xroce_retry_timeout(qp) / 2);

	wait = max(wait, overdue);
	return wait + (wait * hash_64(now + qp->dest_qpn, 8) >> 9);
}

void xroce_retry_start_timers(struct xroce_qp *qp, u64 now)
{
	struct xroce_retry *retry = &qp->retry;

	/* What waits to be sent again, after going back N, cannot be answered. */
	if (qp->req.next == qp->req.unacked && (qp->share.queued || qp->req.hold)) {
		retry->timeout_at = 0;
		retry->early_at = 0;
		return;
	}
	if (!xroce_in_flight(&qp->req))
		return;
	retry->waiting_since = retry->waiting_since ?: now;
	if (retry->rnr_until || !qp->primary.timeout)
		return;
	if (!retry->timeout_at) {
		/* The wait for a turn on a silent path counts, or a dead one would show late. */
		u64 missed = div64_u64(qp->share.silent_for, xroce_retry_timeout(qp));

		retry->retries = max_t(u8, retry->retries, min_t(u64, missed, qp->retry_cnt / 2));
		retry->timeout_at = now + xroce_retry_timeout(qp);
	}
	qp->share.silent_for = 0;
	if (!retry->early_at && may_retry_early(qp, now))
		retry->early_at = now + early_wait(qp, now);
}

u64 xroce_retry_deadline(const struct xroce_qp *qp)
{
	const struct xroce_retry *retry = &qp->retry;

	return min_not_zero(min_not_zero(retry->timeout_at, retry->early_at),
			    min_not_zero(retry->gap_at, retry->rnr_until)) ?: U64_MAX;
}

static void give_back_retries(struct xroce_retry *retry)
{
	retry->retries = 0;
	retry->early_retries = 0;
	retry->timeout_at = 0;
	retry->early_at = 0;
	retry->gap_at = 0;
}

void xroce_retry_progress(struct xroce_qp *qp, u32 psn, u64 now)
{
	struct xroce_requester *req = &qp->req;
	struct xroce_retry *retry = &qp->retry;
	struct xroce_share *share = &qp->share;
	u32 wait = xroce_stopwatch_stop(&req->stopwatch, psn, now);

	give_back_retries(retry);
	xroce_backup_answered(&qp->backup);
	retry->rnr_retries = 0;
	retry->page_faults = 0;
	retry->peer_not_ready = false;
	retry->waiting_since = 0;
	retry->rnr_until = 0;
	share->acked += psn - req->unacked;
	share->wait = wait ?: share->wait;
	if (wait && !req->stopwatch.ambiguous)
		share->sample = wait;
	xroce_requester_advance(qp, psn);
}

/* This is RFC 8985's reordering window. */
static u64 reorder_time(const struct xroce_qp *qp)
{
	const struct xroce_rtt *rtt = &qp->share.rtt;

	return min_t(u64, (u64)rtt->least * qp->retry.reorder_quarters / 4, rtt->smoothed);
}

void xroce_retry_gap(struct xroce_qp *qp, u64 now)
{
	struct xroce_retry *retry = &qp->retry;

	if (retry->gap_at || retry->rnr_until)
		return;
	/* Every answer that was already on its way reports the same gap. */
	if (retry->cause && xroce_psn_before(qp->req.unacked, qp->req.resend_end))
		return;
	retry->gap_at = now + (retry->recovering ? 0 : reorder_time(qp));
}

void xroce_retry_duplicate(struct xroce_qp *qp, u32 psn)
{
	struct xroce_retry *retry = &qp->retry;

	retry->read_gaps = 0;
	if (!retry->copies || xroce_psn_before(psn, retry->copied_psn) ||
	    (retry->of_read && psn != retry->copied_psn))
		return;
	if (!--retry->copies)
		undo(qp);
}

void xroce_retry_rnr(struct xroce_qp *qp, u8 timer, enum xroce_reason reason, u64 now)
{
	struct xroce_retry *retry = &qp->retry;
	u32 delay = xroce_rnr_delay(timer);

	if (retry->rnr_until)
		return;
	if (reason == XROCE_REASON_PAGE_FAULT) {
		delay = xroce_paging_delay(&retry->page_faults);
	} else {
		if (qp->rnr_retry != RNR_RETRY_FOREVER && retry->rnr_retries++ >= qp->rnr_retry)
			return xroce_requester_fail(qp, IB_WC_RNR_RETRY_EXC_ERR, reason);
		retry->page_faults = 0;
		xroce_qp_count(qp, XROCE_RNR_RETRIES);
	}
	/* The path works, so timeouts from before this NAK no longer count. */
	give_back_retries(retry);
	xroce_backup_answered(&qp->backup);
	retry->peer_not_ready = true;
	retry->rnr_until = now + max_t(u32, delay, MIN_RNR_DELAY);
	qp->req.stopwatch.since = 0;
	resend(qp, XROCE_RESEND_RNR, 1, now);
}

void xroce_retry_go_back(struct xroce_qp *qp)
{
	give_back_retries(&qp->retry);
	qp->req.stopwatch.since = 0;
	go_back_n(qp);
}

void xroce_retry_afresh(struct xroce_qp *qp)
{
	give_back_retries(&qp->retry);
	qp->retry.copies = 0;
	qp->retry.ticket = 0;
	qp->req.stopwatch.since = 0;
	xroce_macroflow_leave(qp);
	go_back_n(qp);
}
