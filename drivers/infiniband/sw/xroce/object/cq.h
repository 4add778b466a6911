/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A completion queue. Its CQEs are struct xroce_cqe for a process, or else xroce_kernel_cqe. */
#ifndef XROCE_OBJECT_CQ_H
#define XROCE_OBJECT_CQ_H

#include "object/hca.h"
#include "object/ring.h"

struct xroce_kernel_cqe {
	struct ib_wc wc;
	struct xroce_ring *queue;	/* the work queue that the WQE was on */
	u32 places;			/* how many slots of @queue it frees when polled */
};

#define XROCE_MAX_MODERATION_COUNT	U16_MAX
#define XROCE_MAX_MODERATION_PERIOD	4095

/* A completion event waits until there are @count CQEs, or until the first is @period_us old. */
struct xroce_moderation {
	u16 count;	/* 0 if only the time counts */
	u16 period_us;	/* 0 if events do not wait */
	u32 waiting;	/* the CQEs since an event fell due */
	struct hrtimer timer;
};

struct xroce_cq {
	struct ib_cq ibcq;
	spinlock_t lock;	/* guards the ring's producer end; nests inside a QP's lock */
	struct xroce_ring ring;
	enum xroce_cause error;			/* why it has failed; @lock guards it */
	const struct ib_ucontext *context;	/* NULL for a kernel user */
	bool user;
	bool timestamps;
	struct bh_work notify;
	struct xroce_moderation moderation;	/* @lock guards it */
	struct xroce_restrack restrack;
	struct xroce_event_source events;
	struct xroce_listener listener;		/* if this is in use, the other fields are not */
};

static inline struct xroce_cq *to_xroce_cq(struct ib_cq *ibcq)
{
	return container_of(ibcq, struct xroce_cq, ibcq);
}

int xroce_cq_init(struct xroce_cq *cq, struct xroce_hca *hca, u32 entries, bool user);
void xroce_cq_cleanup(struct xroce_cq *cq);

/* The result and @spare are those of xroce_ring_move(). */
int xroce_cq_resize(struct xroce_cq *cq, struct xroce_ring *spare);

void xroce_cq_moderate(struct xroce_cq *cq, u16 count, u16 period_us);

/* Puts the CQ in the error state, as an overrun would. Returns false if it is there already. */
bool xroce_cq_fail(struct xroce_cq *cq, enum xroce_cause cause);

/* Adds a CQE. Needs bottom halves off. Returns -EOVERFLOW if the CQ is in the error state. */
int xroce_cq_push(struct xroce_cq *cq, const struct ib_wc *wc, struct xroce_ring *queue,
		  u32 places, bool solicited);

/*
 * These two clean a kernel user's CQ. They do nothing if @cq is NULL or belongs to a process, whose
 * CQs the provider cleans.
 *
 * xroce_cq_remove() removes the CQEs of @queue: those of @qp, or all if @qp is NULL.
 * xroce_cq_reset_queue() removes the failed CQEs of a @queue that is being reset, and has the
 * others free no slots.
 */
void xroce_cq_remove(struct xroce_cq *cq, const struct xroce_ring *queue, const struct ib_qp *qp);
void xroce_cq_reset_queue(struct xroce_cq *cq, const struct xroce_ring *queue);
/* A CQE of an XRC SRQ outlives the target @qp. This makes it name no QP. */
void xroce_cq_forget_qp(struct xroce_cq *cq, const struct ib_qp *qp);

/* These are the verbs of a kernel user, and are safe in any context. */
int xroce_cq_poll(struct ib_cq *ibcq, int num_entries, struct ib_wc *wc);
int xroce_cq_arm(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);

#endif
