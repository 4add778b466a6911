/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A completion queue. A process's ring holds struct xroce_cqe, the kernel's struct ib_wc. */
#ifndef XROCE_OBJECT_CQ_H
#define XROCE_OBJECT_CQ_H

#include "object/hca.h"
#include "object/ring.h"

struct xroce_cq {
	struct ib_cq ibcq;
	spinlock_t lock;	/* guards the ring's producer end; nests inside a QP's lock */
	struct xroce_ring ring;
	enum xroce_cause error;	/* under @lock too */
	const struct ib_ucontext *context;	/* NULL for a kernel user */
	bool user;
	bool timestamps;
	struct bh_work notify;
	struct xroce_identity identity;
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
int xroce_cq_push(struct xroce_cq *cq, const struct ib_wc *wc, bool solicited);

/* A kernel user's end, in any context. */
int xroce_cq_poll(struct ib_cq *ibcq, int num_entries, struct ib_wc *wc);
int xroce_cq_arm(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);

#endif
