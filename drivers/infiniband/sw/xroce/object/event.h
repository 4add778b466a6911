/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Asynchronous events. They are raised under any lock and delivered from a
 * workqueue, in the order in which the device raised them.
 */
#ifndef XROCE_OBJECT_EVENT_H
#define XROCE_OBJECT_EVENT_H

#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <rdma/ib_verbs.h>

#include "object/cause.h"

struct xroce_event_source;
struct xroce_restrack;

struct xroce_event_queue {
	spinlock_t lock;		/* guards @pending and @delivering */
	struct list_head pending;
	const struct xroce_event_source *delivering;
	struct work_struct work;
	/* Guards every listener and list of them. To read a list, @lock will do too. */
	struct mutex listeners_lock;
};

/* The object that an event is about: one of @qp, @cq and @srq, if it can have any. */
struct xroce_event_source {
	struct xroce_event_queue *queue;
	const struct xroce_restrack *restrack;
	struct ib_qp *qp;
	struct ib_cq *cq;
	struct ib_srq *srq;
	struct list_head listeners;
	u32 armings;			/* under the QP's lock */
};

/*
 * The core gives a handle from ibv_open_qp() no way to hear events. A listener
 * passes a source's events to a CQ's handler instead, which has one. The verbs
 * have no event for ARMED either, so a listener can turn that into a completion event.
 */
struct xroce_listener {
	struct ib_cq *cq;
	struct list_head link;
	bool for_arming;	/* and then for nothing else */
	u32 last_arming;
};

void xroce_event_queue_init(struct xroce_event_queue *queue);
void xroce_event_queue_flush(struct xroce_event_queue *queue);

/* The caller then sets the object. */
void xroce_event_source_init(struct xroce_event_source *source, struct xroce_event_queue *queue,
			     const struct xroce_restrack *restrack);
/* Once this returns, no handler runs for the source. Nothing may raise on it any more. */
void xroce_event_source_cleanup(struct xroce_event_source *source);
void xroce_event_raise(struct xroce_event_source *source, enum ib_event_type type,
		       enum xroce_cause cause);
/* Without @anew, it reaches only the listeners that have not heard of this arming. */
void xroce_event_raise_armed(struct xroce_event_source *source, bool anew);

/* Returns -EBUSY if @listener already listens to something. */
int xroce_listen(struct xroce_listener *listener, struct xroce_event_source *source,
		 bool for_arming);
void xroce_unlisten(struct xroce_listener *listener, struct xroce_event_queue *queue);

#endif
