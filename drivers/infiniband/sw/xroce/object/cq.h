/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A completion queue. A process's ring holds struct xroce_cqe, the kernel's xroce_kernel_cqe. */
#ifndef XROCE_OBJECT_CQ_H
#define XROCE_OBJECT_CQ_H

#include "object/hca.h"
#include "object/ring.h"

struct xroce_kernel_cqe {
	struct ib_wc wc;
	struct xroce_ring *queue;	/* the work queue that it is from */
	u32 places;			/* in @queue, which polling it frees */
};

struct xroce_cq {
	struct ib_cq ibcq;
	spinlock_t lock;	/* guards the ring's producer end; nests inside a QP's lock */
	struct xroce_ring ring;
	enum xroce_cause error;	/* under @lock too */
	const struct ib_ucontext *context;	/* NULL for a kernel user */
	bool user;
	bool timestamps;
	struct bh_work notify;
	struct xroce_restrack restrack;
	struct xroce_event_source events;
	struct xroce_listener listener;	/* if this is in use, nothing else is */
};

static inline struct xroce_cq *to_xroce_cq(struct ib_cq *ibcq)
{
	return container_of(ibcq, struct xroce_cq, ibcq);
}

int xroce_cq_init(struct xroce_cq *cq, struct xroce_hca *hca, u32 entries, bool user);
void xroce_cq_cleanup(struct xroce_cq *cq);

/* The result and @spare are those of xroce_ring_move(). */
int xroce_cq_resize(struct xroce_cq *cq, struct xroce_ring *spare);

/* Ends the CQ as an overrun would. Returns false if it has ended already. */
bool xroce_cq_fail(struct xroce_cq *cq, enum xroce_cause cause);

/* With bottom halves off. Returns -EOVERFLOW once the CQ has ended. */
int xroce_cq_push(struct xroce_cq *cq, const struct ib_wc *wc, struct xroce_ring *queue,
		  u32 places, bool solicited);

/*
 * These two are for a kernel user's CQ, and do nothing with NULL or a process's, which the
 * provider cleans. The first removes the completions from @queue: those of @qp, or if that is NULL,
 * all. The second, for a reset of @queue, removes the failed ones and lets the rest free no place.
 */
void xroce_cq_remove(struct xroce_cq *cq, const struct xroce_ring *queue, const struct ib_qp *qp);
void xroce_cq_reset_queue(struct xroce_cq *cq, const struct xroce_ring *queue);

/* A kernel user's end, in any context. */
int xroce_cq_poll(struct ib_cq *ibcq, int num_entries, struct ib_wc *wc);
int xroce_cq_arm(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);

#endif
