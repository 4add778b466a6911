// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "object/cq.h"
#include "object/trace.h"

#define PACKET_TYPE_IPV6	1
#define PACKET_TYPE_IPV4	2

/*
 * Bottom-half work runs as soon as the QP's lock is dropped, with no thread to wake, and never on
 * two CPUs at once. If a kernel user posts under a lock that its handler takes, it has bottom
 * halves off, so the handler waits until it is done.
 */
static void notify(struct bh_work *work)
{
	struct ib_cq *ibcq = &container_of(work, struct xroce_cq, notify)->ibcq;

	if (ibcq->comp_handler)
		ibcq->comp_handler(ibcq, ibcq->cq_context);
}

static void end_moderation(struct xroce_cq *cq)
{
	if (cq->moderation.waiting)
		queue_bh_work(&cq->notify);
	cq->moderation.waiting = 0;
}

static enum hrtimer_restart period_over(struct hrtimer *timer)
{
	struct xroce_cq *cq = container_of(timer, struct xroce_cq, moderation.timer);

	spin_lock(&cq->lock);
	end_moderation(cq);
	spin_unlock(&cq->lock);
	return HRTIMER_NORESTART;
}

/* Counts a CQE, for which or for an earlier one an event is due. */
static void moderate(struct xroce_cq *cq)
{
	struct xroce_moderation *moderation = &cq->moderation;

	if (++moderation->waiting == moderation->count || !moderation->period_us)
		end_moderation(cq);
	else if (moderation->waiting == 1)
		hrtimer_start(&moderation->timer, moderation->period_us * NSEC_PER_USEC,
			      HRTIMER_MODE_REL_SOFT);
}

void xroce_cq_moderate(struct xroce_cq *cq, u16 count, u16 period_us)
{
	spin_lock_bh(&cq->lock);
	end_moderation(cq);
	cq->moderation.count = count;
	cq->moderation.period_us = period_us;
	spin_unlock_bh(&cq->lock);
}

int xroce_cq_init(struct xroce_cq *cq, struct xroce_hca *hca, u32 entries, bool user)
{
	spin_lock_init(&cq->lock);
	cq->user = user;
	init_bh_work(&cq->notify, notify);
	hrtimer_setup(&cq->moderation.timer, period_over, CLOCK_MONOTONIC, HRTIMER_MODE_REL_SOFT);
	xroce_restrack_init(&cq->restrack, XROCE_RES_CQ, &cq->ibcq.res);
	xroce_event_source_init(&cq->events, &hca->events, &cq->restrack);
	cq->events.cq = &cq->ibcq;
	return xroce_ring_init(&cq->ring, entries,
			       user ? sizeof(struct xroce_cqe) : sizeof(struct xroce_kernel_cqe));
}

void xroce_cq_cleanup(struct xroce_cq *cq)
{
	hrtimer_cancel(&cq->moderation.timer);
	cancel_bh_work_sync(&cq->notify);
	xroce_event_source_cleanup(&cq->events);
	xroce_ring_cleanup(&cq->ring);
}

int xroce_cq_resize(struct xroce_cq *cq, struct xroce_ring *spare)
{
	int err;

	spin_lock_bh(&cq->lock);
	err = xroce_ring_move(&cq->ring, spare, true);
	cq->ibcq.cqe = cq->ring.depth;
	spin_unlock_bh(&cq->lock);
	return err;
}

/* On RoCE, mlx5 puts a datagram's IP version in the CQE's SL field, and UCX expects it there. */
static u8 packet_type(const struct ib_wc *wc)
{
	if (!(wc->wc_flags & IB_WC_WITH_NETWORK_HDR_TYPE))
		return 0;
	return wc->network_hdr_type == RDMA_NETWORK_IPV4 ? PACKET_TYPE_IPV4 : PACKET_TYPE_IPV6;
}

static void write_cqe(const struct xroce_cq *cq, struct xroce_cqe *cqe, const struct ib_wc *wc,
		      u64 queue, u32 places, bool solicited)
{
	cqe->queue = queue;
	cqe->places = places;
	cqe->solicited = solicited;
	if (cq->timestamps) {
		ktime_t now = ktime_get();

		cqe->monotonic = now;
		cqe->wallclock = ktime_mono_to_real(now);
	}
	cqe->wc = (struct ib_uverbs_wc){
		.wr_id = wc->wr_id,
		.status = wc->status,
		.opcode = wc->opcode,
		.vendor_err = wc->vendor_err,
		.byte_len = wc->byte_len,
		.ex.imm_data = wc->ex.imm_data,
		.qp_num = wc->qp->qp_num,
		.src_qp = wc->src_qp,
		.wc_flags = wc->wc_flags & (IB_WC_GRH | IB_WC_WITH_IMM | IB_WC_WITH_INVALIDATE),
		.sl = packet_type(wc),
		.port_num = wc->port_num,
	};
}

static void fail(struct xroce_cq *cq, enum xroce_cause cause)
{
	cq->error = cause;
	xroce_ring_set_flag(&cq->ring, XROCE_RING_OVERRUN, true);
	xroce_event_raise(&cq->events, IB_EVENT_CQ_ERR, cause);
}

bool xroce_cq_fail(struct xroce_cq *cq, enum xroce_cause cause)
{
	bool sound;

	spin_lock_bh(&cq->lock);
	sound = !cq->error;
	if (sound)
		fail(cq, cause);
	spin_unlock_bh(&cq->lock);
	return sound;
}

static bool has_room(struct xroce_cq *cq)
{
	struct xroce_ring *ring = &cq->ring;

	if (cq->error)
		return false;
	/* Pairs with the poller's release, which follows its reads of the entry. */
	if (ring->index - smp_load_acquire(&ring->header->consumer) < ring->depth)
		return true;
	fail(cq, XROCE_CAUSE_OVERRUN);
	return false;
}

int xroce_cq_push(struct xroce_cq *cq, const struct ib_wc *wc, struct xroce_ring *queue,
		  u32 places, bool solicited)
{
	struct xroce_ring *ring = &cq->ring;
	void *entry;
	u32 wake;

	spin_lock(&cq->lock);
	if (!has_room(cq)) {
		spin_unlock(&cq->lock);
		return -EOVERFLOW;
	}

	trace_xroce_completion(xroce_source_hca(&cq->events), &cq->ibcq, wc);
	entry = xroce_ring_entry(ring, ring->index);
	if (cq->user)
		write_cqe(cq, entry, wc, queue->user_handle, places, solicited);
	else
		*(struct xroce_kernel_cqe *)entry = (struct xroce_kernel_cqe){ *wc, queue, places };
	/* Pairs with the poller's acquire. */
	smp_store_release(&ring->header->producer, ++ring->index);

	/* Pairs with the barrier in xroce_cq_arm(), or the provider's. */
	smp_mb();
	wake = READ_ONCE(ring->header->wake);
	if (wake == XROCE_WAKE_ALWAYS ||
	    (wake == XROCE_WAKE_SOLICITED && (solicited || wc->status != IB_WC_SUCCESS))) {
		WRITE_ONCE(ring->header->wake, XROCE_WAKE_NEVER);
		moderate(cq);
	} else if (unlikely(cq->moderation.waiting)) {
		moderate(cq);
	}
	spin_unlock(&cq->lock);
	return 0;
}

static void retire(const struct xroce_kernel_cqe *cqe)
{
	/* Pairs with the acquire in xroce_ring_reserve(). */
	atomic_add_return_release(cqe->places, &cqe->queue->retired);
}

static void clean(struct xroce_cq *cq, const struct xroce_ring *queue, const struct ib_qp *qp,
		  bool keep_successes)
{
	struct xroce_kernel_cqe *entry;
	struct xroce_ring *ring;
	unsigned long flags;
	u32 from, to;

	if (!cq || cq->user)
		return;
	ring = &cq->ring;
	spin_lock_irqsave(&ring->post_lock, flags);
	/*
	 * The CQEs that stay are moved towards the producer's end, which may be in use meanwhile.
	 */
	to = ring->header->consumer + xroce_ring_ready(ring, ring->header->consumer);
	for (from = to; from != ring->header->consumer;) {
		entry = xroce_ring_entry(ring, --from);
		if (entry->queue == queue && (!qp || entry->wc.qp == qp)) {
			retire(entry);
			entry->places = 0;
			if (!keep_successes || entry->wc.status)
				continue;
		}
		*(struct xroce_kernel_cqe *)xroce_ring_entry(ring, --to) = *entry;
	}
	/* Pairs with has_room(). */
	smp_store_release(&ring->header->consumer, to);
	spin_unlock_irqrestore(&ring->post_lock, flags);
}

void xroce_cq_remove(struct xroce_cq *cq, const struct xroce_ring *queue, const struct ib_qp *qp)
{
	clean(cq, queue, qp, false);
}

void xroce_cq_reset_queue(struct xroce_cq *cq, const struct xroce_ring *queue)
{
	clean(cq, queue, NULL, true);
}

void xroce_cq_forget_qp(struct xroce_cq *cq, const struct ib_qp *qp)
{
	struct xroce_ring *ring = &cq->ring;
	unsigned long flags;
	u32 index, end;

	if (cq->user)
		return;
	spin_lock_irqsave(&ring->post_lock, flags);
	index = ring->header->consumer;
	for (end = index + xroce_ring_ready(ring, index); index != end; index++) {
		struct xroce_kernel_cqe *entry = xroce_ring_entry(ring, index);

		if (entry->wc.qp == qp)
			entry->wc.qp = NULL;
	}
	spin_unlock_irqrestore(&ring->post_lock, flags);
}

int xroce_cq_poll(struct ib_cq *ibcq, int num_entries, struct ib_wc *wc)
{
	struct xroce_ring *ring = &to_xroce_cq(ibcq)->ring;
	unsigned long flags;
	u32 consumer;
	int i, count;

	spin_lock_irqsave(&ring->post_lock, flags);
	consumer = ring->header->consumer;
	count = clamp_t(int, num_entries, 0, xroce_ring_ready(ring, consumer));
	for (i = 0; i < count; i++) {
		const struct xroce_kernel_cqe *entry = xroce_ring_entry(ring, consumer + i);

		wc[i] = entry->wc;
		retire(entry);
	}
	/* Pairs with has_room(). */
	smp_store_release(&ring->header->consumer, consumer + count);
	spin_unlock_irqrestore(&ring->post_lock, flags);
	return count;
}

int xroce_cq_arm(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	struct xroce_ring *ring = &to_xroce_cq(ibcq)->ring;
	unsigned long irq_flags;
	bool missed;

	spin_lock_irqsave(&ring->post_lock, irq_flags);
	/* Arming for solicited CQEs must not narrow an earlier arming for all CQEs. */
	if ((flags & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED)
		cmpxchg(&ring->header->wake, XROCE_WAKE_NEVER, XROCE_WAKE_SOLICITED);
	else
		WRITE_ONCE(ring->header->wake, XROCE_WAKE_ALWAYS);
	/* Pairs with the barrier in xroce_cq_push(). */
	smp_mb();
	missed = xroce_ring_ready(ring, ring->header->consumer);
	spin_unlock_irqrestore(&ring->post_lock, irq_flags);
	return missed && flags & IB_CQ_REPORT_MISSED_EVENTS;
}
