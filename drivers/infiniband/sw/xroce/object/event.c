// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "object/hca.h"

struct pending_event {
	struct list_head link;
	struct xroce_event_source *source;
	enum ib_event_type type;
	u32 arming;	/* if not 0, this event is an arming, and @type is unused */
};

static void tell_cq(struct ib_cq *cq, enum ib_event_type type)
{
	struct ib_event event = { .device = cq->device, .element.cq = cq, .event = type };

	if (cq->event_handler)
		cq->event_handler(&event, cq->cq_context);
}

static void tell_srq(struct ib_srq *srq, enum ib_event_type type)
{
	struct ib_event event = { .device = srq->device, .element.srq = srq, .event = type };

	if (srq->event_handler)
		srq->event_handler(&event, srq->srq_context);
}

static void tell_qp(struct xroce_event_source *source, enum ib_event_type type)
{
	struct ib_qp *qp = source->qp;
	struct ib_event event = { .device = qp->device, .element.qp = qp, .event = type };
	struct xroce_listener *listener;

	if (qp->event_handler)
		qp->event_handler(&event, qp->qp_context);

	/* A listener's handler is that of uverbs, which only queues the event. */
	guard(mutex)(&source->queue->listeners_lock);
	list_for_each_entry(listener, &source->listeners, link)
		if (!listener->for_arming)
			tell_cq(listener->cq, type);
}

static void tell_armed(struct xroce_event_source *source, u32 arming)
{
	struct xroce_listener *listener;

	guard(mutex)(&source->queue->listeners_lock);
	list_for_each_entry(listener, &source->listeners, link) {
		if (!listener->for_arming || listener->last_arming == arming)
			continue;
		listener->last_arming = arming;
		listener->cq->comp_handler(listener->cq, listener->cq->cq_context);
	}
}

static struct pending_event *next_event(struct xroce_event_queue *queue)
{
	struct pending_event *event;

	spin_lock_bh(&queue->lock);
	event = list_first_entry_or_null(&queue->pending, struct pending_event, link);
	if (event)
		list_del(&event->link);
	WRITE_ONCE(queue->delivering, event ? event->source : NULL);
	spin_unlock_bh(&queue->lock);

	/* Pairs with the barrier in wait_var_event(), in xroce_event_source_cleanup(). */
	smp_mb();
	wake_up_var(&queue->delivering);
	return event;
}

static void deliver_events(struct work_struct *work)
{
	struct xroce_event_queue *queue = container_of(work, struct xroce_event_queue, work);
	struct pending_event *event;

	while ((event = next_event(queue))) {
		if (event->arming)
			tell_armed(event->source, event->arming);
		else if (event->source->qp)
			tell_qp(event->source, event->type);
		else if (event->source->srq)
			tell_srq(event->source->srq, event->type);
		else
			tell_cq(event->source->cq, event->type);
		kfree(event);
		cond_resched();
	}
}

void xroce_event_queue_init(struct xroce_event_queue *queue)
{
	spin_lock_init(&queue->lock);
	INIT_LIST_HEAD(&queue->pending);
	INIT_WORK(&queue->work, deliver_events);
	mutex_init(&queue->listeners_lock);
}

void xroce_event_queue_flush(struct xroce_event_queue *queue)
{
	flush_work(&queue->work);
}

void xroce_event_source_init(struct xroce_event_source *source, struct xroce_event_queue *queue,
			     const struct xroce_restrack *restrack)
{
	source->queue = queue;
	source->restrack = restrack;
	INIT_LIST_HEAD(&source->listeners);
}

void xroce_event_source_cleanup(struct xroce_event_source *source)
{
	struct xroce_event_queue *queue = source->queue;
	struct pending_event *event, *next;

	spin_lock_bh(&queue->lock);
	list_for_each_entry_safe(event, next, &queue->pending, link) {
		if (event->source == source) {
			list_del(&event->link);
			kfree(event);
		}
	}
	spin_unlock_bh(&queue->lock);
	wait_var_event(&queue->delivering, READ_ONCE(queue->delivering) != source);

	guard(mutex)(&queue->listeners_lock);
	spin_lock_bh(&queue->lock);
	while (!list_empty(&source->listeners))
		list_del_init(source->listeners.next);
	spin_unlock_bh(&queue->lock);
}

static void enqueue(struct xroce_event_source *source, enum ib_event_type type, u32 arming)
{
	struct xroce_event_queue *queue = source->queue;
	struct pending_event *event = kmalloc(sizeof(*event), GFP_ATOMIC);

	/* uverbs needs an atomic allocation for each event too, so no reserve would help. */
	if (!event)
		return;
	event->source = source;
	event->type = type;
	event->arming = arming;

	spin_lock_bh(&queue->lock);
	list_add_tail(&event->link, &queue->pending);
	spin_unlock_bh(&queue->lock);
	queue_work(system_highpri_wq, &queue->work);
}

void xroce_event_raise(struct xroce_event_source *source, enum ib_event_type type,
		       enum xroce_cause cause)
{
	struct xroce_report report = { XROCE_REPORT_EVENT, cause, source, .event = type };

	if (source->qp)
		report.port = READ_ONCE(source->qp->port);
	xroce_report(xroce_source_hca(source), &report);
	enqueue(source, type, 0);
}

void xroce_event_raise_armed(struct xroce_event_source *source, bool anew)
{
	if (anew)
		source->armings = source->armings + 1 ?: 1;
	enqueue(source, 0, source->armings);
}

int xroce_listen(struct xroce_listener *listener, struct xroce_event_source *source,
		 bool for_arming)
{
	guard(mutex)(&source->queue->listeners_lock);
	if (!list_empty(&listener->link))
		return -EBUSY;
	listener->for_arming = for_arming;
	listener->last_arming = 0;
	spin_lock_bh(&source->queue->lock);
	list_add_tail(&listener->link, &source->listeners);
	spin_unlock_bh(&source->queue->lock);
	return 0;
}

void xroce_unlisten(struct xroce_listener *listener, struct xroce_event_queue *queue)
{
	guard(mutex)(&queue->listeners_lock);
	spin_lock_bh(&queue->lock);
	list_del_init(&listener->link);
	spin_unlock_bh(&queue->lock);
}
