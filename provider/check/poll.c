// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The checker's verbs that poll and arm a CQ. ibv_next_poll() comes through them too. */
#include "buffer.h"
#include "completion.h"
#include "full_queue.h"
#include "schedule.h"
#include "sleep.h"
#include "threads.h"
#include "timer.h"

/* After so long without a poll, no adapter would still be working on what it has finished. */
#define LONG_AGO	(10 * MSEC)
/* So long does an arming wait for a message, to let it fall between the poll and the arming. */
#define AMBUSH		(20 * MSEC)
#define AMBUSHES	3

/* The verbs define only wr_id, status, qp_num and vendor_err for a completion that has failed. */
static void scramble(struct ibv_wc *wc, struct dice *dice)
{
	uint32_t noise = 0x5a000000 | roll(dice, 1 << 24);

	*wc = (struct ibv_wc){
		.wr_id = wc->wr_id,
		.status = wc->status,
		.qp_num = wc->qp_num,
		.vendor_err = wc->vendor_err,
		.opcode = wc->opcode & IBV_WC_RECV ? noise % (IBV_WC_FETCH_ADD + 1) :
						     IBV_WC_RECV + noise % 2,
		.byte_len = noise,
		.imm_data = ~noise,
		.src_qp = noise >> 8,
		.wc_flags = ~wc->wc_flags & (IBV_WC_GRH | IBV_WC_WITH_IMM),
		.pkey_index = noise,
		.slid = noise >> 4,
		.sl = noise >> 8,
		.dlid_path_bits = noise >> 16,
	};
}

static void end_request(struct request *request)
{
	check_buffers_at_end(request);
	free_request(request);
}

static void deliver(struct checked_cq *cq, struct request *request, struct ibv_wc *wc)
{
	struct checked_qp *qp = request->qp;

	xroce_read_cqe(cq->real, wc, &request->cqe);
	if (wc->status)
		scramble(wc, &cq->dice);
	remove_completion(cq, request);
	while (qp && TAILQ_FIRST(&qp->sends) != request)
		end_request(TAILQ_FIRST(&qp->sends));
	/* A round trip arms a QP on any adapter. */
	if (qp && !wc->status && request->serial > qp->serials_at_rearm)
		qp->knows_armed = true;
	end_request(request);
}

static int take_visible(struct checked_cq *cq, int count, struct ibv_wc *wc)
{
	uint32_t flags = xroce_acquire(&cq->real->ring.header->flags);
	uint64_t time = now();
	int polled = 0;

	cq->polls++;
	drain(cq);
	reveal(cq, cq->armed || time > cq->polled_at + LONG_AGO);
	while (polled < count && !TAILQ_EMPTY(&cq->visible))
		deliver(cq, TAILQ_FIRST(&cq->visible), &wc[polled++]);

	cq->polled_at = time;
	cq->poller = this_thread();
	cq->found_empty = polled < count;
	note_poll(cq);
	return polled || cq->count ? polled : xroce_cq_error(flags);
}

static int poll_cq(struct ibv_cq *ibv, int count, struct ibv_wc *wc)
{
	struct checked_cq *cq;
	int polled;

	lock_after_others();
	schedule_poll();
	cq = find_object(ibv);
	polled = cq ? take_visible(cq, count, wc) : -EINVAL;
	unlock();
	return polled;
}

/* Lets completions arrive just before the arming, where they bring no event. */
static void complete_early(struct checked_cq *cq, const struct site *site)
{
	uint64_t end = now() + (cq->found_empty && site->calls <= AMBUSHES ? AMBUSH : 0);

	if (site_is_new(site) || roll(&cq->dice, 2))
		start_all();
	drain(cq);
	while (!cq->count && now() < end) {
		sleep_unlocked(MSEC);
		drain(cq);
	}
	reveal(cq, true);
}

/* Returns how many completions must be polled to get all that would have brought an event. */
static uint32_t count_unannounced(const struct checked_cq *cq)
{
	uint32_t count = cq->count;

	for (const struct request *request = TAILQ_LAST(&cq->visible, request_list);
	     request && !brings_event(request, cq->armed);
	     request = TAILQ_PREV(request, request_list, cq_link))
		count--;
	return count;
}

static int req_notify_cq(struct ibv_cq *ibv, int solicited_only)
{
	struct checked_cq *cq;
	struct site *site;
	int err = 0;

	lock();
	cq = find_object(ibv);
	if (cq && cq->listener.exists) {
		site = current_site();
		complete_early(cq, site);
		/* Arming for solicited completions does not narrow an arming for all. */
		if (cq->armed != ARMED_ALL)
			set_armed(cq, solicited_only ? ARMED_SOLICITED : ARMED_ALL);
		suspect(cq, count_unannounced(cq), site);
		cq->found_empty = false;
		announce(cq);
	}
	if (cq && xroce_acquire(&cq->real->ring.header->flags) & XROCE_RING_DEAD)
		err = EIO;
	unlock();
	return err;
}

const struct verbs_context_ops check_poll_ops = {
	.poll_cq = poll_cq,
	.req_notify_cq = req_notify_cq,
};
