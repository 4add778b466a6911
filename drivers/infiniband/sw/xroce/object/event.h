/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Asynchronous events. They may be raised under any lock, and a workqueue delivers them in the
 * order in which the device raised them.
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
	spinlock_t lock;	/* guards @pending and @delivering */
	struct list_head pending;
	const struct xroce_event_source *delivering;
	struct work_struct work;
	/* Guards each listener and each list of them. Either this or @lock lets one read a list. */
	struct mutex listeners_lock;
};

/* The object that an event is about. At most one of @qp, @cq and @srq is set. */
struct xroce_event_source {
	struct xroce_event_queue *queue;
	const struct xroce_restrack *restrack;
	struct ib_qp *qp;
	struct ib_cq *cq;
	struct ib_srq *srq;
	struct list_head listeners;
	u32 armings;	/* counts entries into ARMED; the QP's lock guards it */
};

/*
 * A listener is a CQ without a ring, which passes another object's events to a process. It is
 * needed because the core gives no events to a handle from ibv_open_qp(). The verbs have no event
 * for ARMED either, so a listener can turn that into a completion event.
 */
struct xroce_listener {
	struct ib_cq *cq;
	struct list_head link;
	bool for_arming;	/* it reports ARMED, and nothing else */
	u32 last_arming;
};

void xroce_event_queue_init(struct xroce_event_queue *queue);
void xroce_event_queue_flush(struct xroce_event_queue *queue);

/* Afterwards, the caller sets the source's @qp, @cq or @srq. */
void xroce_event_source_init(struct xroce_event_source *source, struct xroce_event_queue *queue,
			     const struct xroce_restrack *restrack);
/* Once this returns, no handler runs for the source. Nothing may raise events on it any more. */
void xroce_event_source_cleanup(struct xroce_event_source *source);
void xroce_event_raise(struct xroce_event_source *source, enum ib_event_type type,
		       enum xroce_cause cause);
/* Reports ARMED. Without @anew, only the listeners that have not heard of this arming get it. */
void xroce_event_raise_armed(struct xroce_event_source *source, bool anew);

/* Returns -EBUSY if @listener already listens to something. */
int xroce_listen(struct xroce_listener *listener, struct xroce_event_source *source,
		 bool for_arming);
void xroce_unlisten(struct xroce_listener *listener, struct xroce_event_queue *queue);

#endif
