/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Receive queues: a QP's own, and shared ones. */
#ifndef XROCE_OBJECT_RQ_H
#define XROCE_OBJECT_RQ_H

#include <linux/completion.h>
#include <linux/refcount.h>

#include "object/cq.h"

struct xroce_rq {
	struct xroce_ring ring;
	const struct ib_pd *pd;
	u32 max_sge;
};

/* The checked copy of a receive request. */
struct xroce_cached_rwqe {
	u64 wr_id;
	u64 length;
	u32 num_sge;
	bool malformed;
	struct xroce_sge sge[];	/* as many as its queue allows */
};

struct xroce_srq {
	struct xroce_hca *hca;
	spinlock_t lock;	/* guards these three; nests inside a QP's lock */
	struct xroce_rq rq;
	u32 limit;
	enum xroce_cause error;	/* READ_ONCE() will do */
	struct xroce_restrack restrack;
	struct xroce_event_source events;

	u32 number;
	u64 serial;		/* tells this SRQ from an earlier one with its number */
	const struct ib_xrcd *xrcd;	/* NULL unless XRC */
	struct xroce_cq *cq;		/* likewise */

	refcount_t users;
	struct completion unused;
	struct rcu_head rcu;
};

/* What the core allocates, and frees without waiting for RCU. */
struct xroce_ibsrq {
	struct ib_srq ibsrq;
	struct xroce_srq *srq;
	bool gone;		/* older cores let a dump overlap destruction; READ_ONCE() */
};

static inline struct xroce_srq *to_xroce_srq(struct ib_srq *ibsrq)
{
	return container_of(ibsrq, struct xroce_ibsrq, ibsrq)->srq;
}

int xroce_rq_init(struct xroce_rq *rq, const struct xroce_limits *limits, const struct ib_pd *pd,
		  u32 max_wr, u32 max_sge);
/*
 * Moves the oldest request out of the ring. Returns -ENOBUFS if there is none, and -EMSGSIZE,
 * with the request left in the ring, if it is well formed but shorter than @min_length.
 */
int xroce_rq_take(struct xroce_rq *rq, struct xroce_cached_rwqe *recv, u32 min_length);
/* For kernel users. */
int xroce_rq_post(struct xroce_rq *rq, const struct ib_recv_wr *wr,
		  const struct ib_recv_wr **bad_wr);

/* Publishes the SRQ, with the PD, domain and CQ that @ibsrq names. */
struct xroce_srq *xroce_srq_create(struct xroce_hca *hca, struct ib_srq *ibsrq,
				   const struct ib_srq_attr *attr);
void xroce_srq_destroy(struct xroce_srq *srq);
/* Moves to @spare unless it is NULL, and sets the limit unless it is negative: both or neither. */
int xroce_srq_modify(struct xroce_srq *srq, struct xroce_ring *spare, s64 limit);

/* As xroce_rq_take(). */
int xroce_srq_take(struct xroce_srq *srq, struct xroce_cached_rwqe *recv, u32 min_length);
/* Tells the owner that its SRQ is of no more use. Returns false if it has failed before. */
bool xroce_srq_fail(struct xroce_srq *srq, enum xroce_cause cause);

/* Finds an XRC SRQ of one domain, under RCU. It, its PD and its CQ stay until it is put. */
static inline struct xroce_srq *xroce_srq_get(struct xroce_hca *hca, const struct ib_xrcd *xrcd,
					      u32 number)
{
	struct xroce_srq *srq = xroce_table_find(&hca->srqs, number);

	return srq && srq->xrcd == xrcd && refcount_inc_not_zero(&srq->users) ? srq : NULL;
}

static inline void xroce_srq_put(struct xroce_srq *srq)
{
	if (refcount_dec_and_test(&srq->users))
		complete(&srq->unused);
}

#endif
