/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Receive queues: a QP's own RQ, and shared ones (SRQs). */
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

/* A cached receive WQE: the driver's checked copy of one in the ring. */
struct xroce_cached_rwqe {
	u64 wr_id;
	u64 length;
	u32 num_sge;
	bool malformed;
	enum ib_wc_status injected;	/* unless it is success, how a rule has it fail */
	struct xroce_sge sge[];	/* has room for the queue's max_sge */
};

struct xroce_srq {
	struct xroce_hca *hca;
	spinlock_t lock;	/* guards @rq, @limit and @error; nests inside a QP's lock */
	struct xroce_rq rq;
	u32 limit;
	enum xroce_cause error;	/* may also be read with READ_ONCE() */
	struct xroce_restrack restrack;
	struct xroce_event_source events;

	u32 number;
	u64 serial;			/* tells this SRQ from an earlier one with its number */
	const struct ib_xrcd *xrcd;	/* NULL unless XRC */
	struct xroce_cq *cq;		/* NULL unless XRC */

	refcount_t users;
	struct completion unused;
	struct rcu_head rcu;
};

/* The RDMA core allocates this for an SRQ, and frees it without waiting for RCU. */
struct xroce_ibsrq {
	struct ib_srq ibsrq;
	struct xroce_srq *srq;
	bool gone;	/* being destroyed, which older cores let a dump see; READ_ONCE() */
};

static inline struct xroce_srq *to_xroce_srq(struct ib_srq *ibsrq)
{
	return container_of(ibsrq, struct xroce_ibsrq, ibsrq)->srq;
}

/* The sizes are those that object/rounding.h has granted. */
int xroce_rq_init(struct xroce_rq *rq, const struct ib_pd *pd, u32 max_wr, u32 max_sge);
/*
 * Moves the oldest WQE out of the ring into @recv. Returns -ENOBUFS if there is none. Returns
 * -EMSGSIZE, and leaves the WQE in the ring, if it is well formed but shorter than @min_length.
 */
int xroce_rq_take(struct xroce_rq *rq, struct xroce_cached_rwqe *recv, u32 min_length);
/* Posts the work requests of a kernel user. */
int xroce_rq_post(struct xroce_rq *rq, const struct ib_recv_wr *wr,
		  const struct ib_recv_wr **bad_wr);

/* Creates and publishes an SRQ, with the PD, XRC domain and CQ that @ibsrq names. */
struct xroce_srq *xroce_srq_create(struct xroce_hca *hca, struct ib_srq *ibsrq,
				   const struct ib_srq_attr *attr);
void xroce_srq_destroy(struct xroce_srq *srq);
/*
 * Moves the WQEs to @spare unless it is NULL, and sets the limit unless @limit is negative. After
 * an error, neither has happened.
 */
int xroce_srq_modify(struct xroce_srq *srq, struct xroce_ring *spare, s64 limit);

/* Does what xroce_rq_take() does, and raises the event for the SRQ's limit. */
int xroce_srq_take(struct xroce_srq *srq, struct xroce_cached_rwqe *recv, u32 min_length);
/* Puts the SRQ in the error state, and raises SRQ_ERR. Returns false if it is there already. */
bool xroce_srq_fail(struct xroce_srq *srq, enum xroce_cause cause);

/* Finds and holds an XRC SRQ of @xrcd, and with it its PD and CQ. Needs RCU. */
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
