// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/qp.h"
#include "transport/window.h"

/* A macroflow is silent if it has had no answer for this long, or for longer if it is slow. */
#define MIN_SILENCE	(50ULL * NSEC_PER_MSEC)
#define LOSSY_TIME	(2ULL * NSEC_PER_SEC)

struct xroce_macroflow {
	/* The HCA's macroflow_lock guards these. */
	struct hlist_node link;
	struct xroce_hca *hca;
	struct xroce_flow flow;
	u32 users;

	spinlock_t lock;	/* guards the rest */
	struct xroce_window window;
	struct list_head queue;
	u32 in_flight;
	u32 active;		/* QPs */
	u32 era;
	u64 era_began;
	u64 lossy_until;
	u64 unanswered_since;	/* the first turn after the last ACK, or 0 */
};

/* QPs that cannot get memory for a macroflow of their own still have to make progress. */
static struct xroce_macroflow spare = {
	.lock = __SPIN_LOCK_UNLOCKED(spare.lock),
	.window = XROCE_WINDOW_INIT,
	.queue = LIST_HEAD_INIT(spare.queue),
};

static struct xroce_macroflow *find_or_add(struct xroce_qp *qp, struct xroce_hca *hca)
{
	const struct xroce_flow *flow = &qp->primary.flow;
	u32 hash = ipv6_addr_hash(&flow->daddr);
	struct xroce_macroflow *macroflow;

	/* A traffic class or a service level may have a queue of its own. */
	hash_for_each_possible(hca->macroflows, macroflow, link, hash)
		if (xroce_flows_equal(&macroflow->flow, flow) && macroflow->flow.sl == flow->sl &&
		    macroflow->flow.traffic_class == flow->traffic_class)
			return macroflow;

	macroflow = xroce_qp_alloc(qp, sizeof(*macroflow));
	if (!macroflow)
		return NULL;
	*macroflow = (typeof(*macroflow)){ .hca = hca, .flow = *flow, .window = XROCE_WINDOW_INIT };
	spin_lock_init(&macroflow->lock);
	INIT_LIST_HEAD(&macroflow->queue);
	hash_add(hca->macroflows, &macroflow->link, hash);
	return macroflow;
}

void xroce_macroflow_join(struct xroce_qp *qp, struct xroce_hca *hca)
{
	struct xroce_macroflow *macroflow;

	spin_lock_bh(&hca->macroflow_lock);
	macroflow = find_or_add(qp, hca);
	if (macroflow)
		macroflow->users++;
	spin_unlock_bh(&hca->macroflow_lock);
	qp->share.macroflow = macroflow ?: &spare;
}

static struct xroce_macroflow *lock(struct xroce_share *share)
	__acquires(&share->macroflow->lock)
{
	struct xroce_macroflow *macroflow = share->macroflow;

	spin_lock_bh(&macroflow->lock);
	if (share->era != macroflow->era) {
		share->era = macroflow->era;
		share->packets = 0;
	}
	return macroflow;
}

static void unlock(struct xroce_share *share)
	__releases(&share->macroflow->lock)
{
	struct xroce_macroflow *macroflow = share->macroflow;
	bool active = share->queued || share->packets;

	macroflow->active += active - share->active;
	share->active = active;
	share->rtt = macroflow->window.rtt;
	share->lossy_until = macroflow->lossy_until;
	share->window = xroce_window_packets(&macroflow->window);
	spin_unlock_bh(&macroflow->lock);
}

static void give_back(struct xroce_share *share, u32 packets)
{
	packets = min(packets, share->packets);
	share->packets -= packets;
	share->macroflow->in_flight -= packets;
	share->changed = true;
}

static void dequeue(struct xroce_share *share)
{
	if (share->queued)
		list_del(&share->link);
	share->queued = false;
	share->retry_at = 0;
}

void xroce_macroflow_release(struct xroce_qp *qp)
{
	struct xroce_share *share = &qp->share;

	if (!share->macroflow)
		return;
	lock(share);
	give_back(share, U32_MAX);
	share->credit = 0;
	dequeue(share);
	unlock(share);
}

/* This wakes no other QP. Those that wait go on when they notice the silence. */
void xroce_macroflow_leave(struct xroce_qp *qp)
{
	struct xroce_macroflow *macroflow = qp->share.macroflow;
	struct xroce_hca *hca = macroflow ? macroflow->hca : NULL;

	xroce_macroflow_release(qp);
	qp->share = (struct xroce_share){};
	if (!hca)
		return;
	spin_lock_bh(&hca->macroflow_lock);
	if (!--macroflow->users) {
		hash_del(&macroflow->link);
		kfree(macroflow);
	}
	spin_unlock_bh(&hca->macroflow_lock);
}

void xroce_macroflow_begin_poll(struct xroce_qp *qp, u64 now)
{
	struct xroce_share *share = &qp->share;
	struct xroce_macroflow *macroflow;

	share->asked = false;
	if (!(share->acked || share->sample) || !share->macroflow)
		return;
	macroflow = lock(share);
	give_back(share, share->acked);
	macroflow->unanswered_since = macroflow->in_flight ? now : 0;
	xroce_window_on_ack(&macroflow->window, share->acked, macroflow->active, now);
	if (share->sample)
		xroce_rtt_add(&macroflow->window.rtt, share->sample);
	if (share->wait && macroflow->window.rtt.smoothed)
		xroce_window_on_wait(&macroflow->window, share->wait, xroce_retry_patience(qp),
				     macroflow->in_flight);
	unlock(share);
	share->acked = 0;
	share->sample = 0;
	share->wait = 0;
}

/* Several turns fit in the window, and each is long enough for a GSO packet if it can be. */
static u32 turn_length(const struct xroce_macroflow *macroflow)
{
	return clamp_t(u32, xroce_window_packets(&macroflow->window) / 4, 1, XROCE_BATCH);
}

static u32 room(const struct xroce_macroflow *macroflow)
{
	u32 window = xroce_window_packets(&macroflow->window);

	return window - min(window, macroflow->in_flight);
}

static struct xroce_share *first_in_queue(struct xroce_macroflow *macroflow)
{
	return list_first_entry_or_null(&macroflow->queue, struct xroce_share, link);
}

/* Returns how many packets @share may send, unless pacing holds them back. */
static u32 offer(struct xroce_macroflow *macroflow, const struct xroce_share *share)
{
	const struct xroce_share *first = first_in_queue(macroflow);

	if (!first)
		return room(macroflow);
	if (first != share || room(macroflow) < turn_length(macroflow))
		return 0;
	return list_is_singular(&macroflow->queue) ? room(macroflow) : turn_length(macroflow);
}

/*
 * The QPs that fill the window of a silent macroflow may have lost their peers, and may never time
 * out. So their packets stop counting. Returns when that is next due.
 */
static u64 end_silent_era(struct xroce_share *share, u64 silent_since, u64 now)
{
	struct xroce_macroflow *macroflow = share->macroflow;
	u64 silence = max(xroce_rtt_overdue(&macroflow->window.rtt), MIN_SILENCE);
	u64 due = max(silent_since, macroflow->era_began) + silence;

	if (now < due)
		return due;
	macroflow->era_began = now;
	macroflow->in_flight = 0;
	share->era = ++macroflow->era;
	share->packets = 0;
	return now + silence;
}

static void grant(struct xroce_share *share, u32 credit, u64 now)
{
	struct xroce_macroflow *macroflow = share->macroflow;

	share->credit = credit;
	share->packets += credit;
	macroflow->in_flight += credit;
	macroflow->unanswered_since = macroflow->unanswered_since ?: now;
	dequeue(share);
}

bool xroce_macroflow_ask(struct xroce_qp *qp, u32 most, u64 now)
{
	u64 patience = xroce_retry_patience(qp), silent_since, retry_at;
	struct xroce_share *share = &qp->share;
	struct xroce_macroflow *macroflow;
	struct xroce_window *window;
	u32 credit;

	if (!share->macroflow)
		xroce_macroflow_join(qp, qp->hca);
	macroflow = lock(share);
	window = &macroflow->window;
	if (!macroflow->active)
		xroce_window_on_start(window, now);
	if (!share->queued)
		share->asking_since = now;
	silent_since = max3(share->asking_since, window->acked_at, window->paced_until);
	retry_at = end_silent_era(share, silent_since, now);

	credit = offer(macroflow, share);
	share->woken = credit && now < window->paced_until;
	if (share->woken) {
		credit = 0;
		retry_at = xroce_window_resume_at(window);
	}
	/* If the path is dead, each QP has to find that out in its own time. */
	silent_since = max(share->asking_since, macroflow->unanswered_since ?: now);
	if (credit) {
		xroce_window_on_send(window, min(credit, most), now);
	} else if (patience && qp->req.next == qp->req.unacked) {
		credit = now >= silent_since + patience / 2;
		retry_at = min(retry_at, silent_since + patience / 2);
	}

	if (credit) {
		share->silent_for = now - min(now, silent_since);
		share->woken = false;
		grant(share, min(credit, most), now);
	} else {
		if (!share->queued)
			list_add_tail(&share->link, &macroflow->queue);
		share->queued = true;
		share->asked = true;
		share->retry_at = retry_at;
		xroce_window_on_full(window, macroflow->in_flight);
	}
	share->changed = true;
	unlock(share);
	return credit;
}

struct xroce_qp *xroce_macroflow_end_poll(struct xroce_qp *qp, bool more)
{
	struct xroce_share *share = &qp->share, *next;
	struct xroce_macroflow *macroflow;

	if (!share->changed && !share->credit && !share->queued)
		return NULL;
	macroflow = lock(share);
	if (!more && !share->asked) {
		xroce_window_on_unused(&macroflow->window, share->credit);
		give_back(share, share->credit);
		share->credit = 0;
		dequeue(share);
	}
	next = first_in_queue(macroflow);
	if (next && !next->woken && offer(macroflow, next))
		next->woken = true;
	else
		next = NULL;
	share->changed = false;
	unlock(share);
	return next ? container_of(next, struct xroce_qp, share) : NULL;
}

void xroce_macroflow_marked(struct xroce_qp *qp)
{
	struct xroce_macroflow *macroflow;

	if (!qp->share.macroflow)
		return;
	macroflow = lock(&qp->share);
	xroce_window_on_congestion(&macroflow->window, macroflow->in_flight, 1);
	unlock(&qp->share);
}

u32 xroce_macroflow_congested(struct xroce_qp *qp)
{
	struct xroce_macroflow *macroflow;
	u32 ticket;

	if (!qp->share.macroflow)
		return 0;
	macroflow = lock(&qp->share);
	macroflow->lossy_until = macroflow->window.acked_at + LOSSY_TIME;
	ticket = xroce_window_on_congestion(&macroflow->window, macroflow->in_flight,
					    macroflow->active);
	unlock(&qp->share);
	return ticket;
}

u32 xroce_macroflow_timed_out(struct xroce_qp *qp)
{
	struct xroce_macroflow *macroflow;
	u32 ticket = 0;

	if (!qp->share.macroflow)
		return 0;
	macroflow = lock(&qp->share);
	if (macroflow->window.acked_at <= qp->retry.waiting_since)
		ticket = xroce_window_on_timeout(&macroflow->window, macroflow->in_flight);
	unlock(&qp->share);
	return ticket;
}

void xroce_macroflow_undo(struct xroce_qp *qp, u32 ticket)
{
	if (!ticket)
		return;
	xroce_window_undo(&lock(&qp->share)->window, ticket);
	qp->share.changed = true;
	unlock(&qp->share);
}
