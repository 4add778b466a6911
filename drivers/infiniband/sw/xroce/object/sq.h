/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A send queue. A WQE keeps its slot in the ring until its CQE, or a later one, is polled. The
 * driver reads each WQE only once, when its turn comes, and works from a cached copy. The cache
 * always has room for one WQE, and for more while the queue is busy and memory allows.
 */
#ifndef XROCE_OBJECT_SQ_H
#define XROCE_OBJECT_SQ_H

#include "object/cq.h"

#define XROCE_MAX_CACHED_WQES	1024U

/* These extend the traits of wire/opcode.h. A local WQE makes no packet. */
#define XROCE_LOCAL	BIT(31)
/* Only a kernel user may post a WQE with this trait. */
#define XROCE_KERNEL	BIT(30)

/* A cached send WQE: the driver's checked copy of one in the ring. */
struct xroce_cached_swqe {
	u32 traits;		/* XROCE_LOCAL, or one of XROCE_REQUEST and its extra header */
	u32 length;
	/* Unless it is success, why the WQE cannot be carried out. */
	enum ib_wc_status status;
	enum xroce_reason reason;
	/* Unless it is success, how the peer is asked to refuse it, for an injection rule. */
	enum ib_wc_status refusal;
	bool paged;		/* a read or an atomic whose result goes to on-demand pages */
	u32 psn;		/* the requester sets the first PSN, and one past the last */
	u32 end_psn;
	struct xroce_send_wqe wqe;
	struct xroce_sge sge[];	/* holds the bytes themselves if they are inline */
};

/* The QP's lock guards all but the ring's producer end. */
struct xroce_sq {
	struct xroce_ring ring;		/* its index is the oldest incomplete WQE */
	u32 fetched;			/* the first WQE that is not cached yet */
	u32 reported;			/* the first WQE that no CQE covers yet */
	u32 cache_size;			/* in WQEs; a power of two */
	void *cache;			/* @idle_cache, or a larger allocation */
	void *idle_cache;
	struct mem_cgroup *memcg;	/* is charged for a larger cache */
	u64 trim_at;			/* when an empty queue frees its larger cache, or 0 */
	u32 max_sge;
	u32 max_read_sge;
	u32 max_inline;
	u32 max_msg_sz;
	u32 traits;			/* the traits that the QP's type and device allow */
	bool signal_all;
	struct xroce_cq *cq;
};

/* The caller holds @memcg for as long as the queue lives. */
int xroce_sq_init(struct xroce_sq *sq, const struct xroce_profile *profile,
		  const struct ib_qp_init_attr *attr, struct mem_cgroup *memcg);
/* This is safe for a zeroed queue. */
void xroce_sq_cleanup(struct xroce_sq *sq);
void xroce_sq_discard(struct xroce_sq *sq);

/* Shrinks the cache of a queue that has long been empty. Call it again at @sq->trim_at. */
void xroce_sq_trim(struct xroce_sq *sq, u64 now);

/* Allows IB_WR_REG_MR, on a queue that no process will map. */
static inline void xroce_sq_allow_kernel_requests(struct xroce_sq *sq)
{
	if (sq->traits & XROCE_LOCAL)
		sq->traits |= XROCE_KERNEL;
}

static inline size_t xroce_sq_cached_size(const struct xroce_sq *sq)
{
	return offsetof(struct xroce_cached_swqe, wqe) + sq->ring.stride;
}

/* Returns a cached WQE. @index lies from the oldest WQE up to, but not including, @sq->fetched. */
static inline struct xroce_cached_swqe *xroce_sq_at(const struct xroce_sq *sq, u32 index)
{
	return sq->cache + (index & (sq->cache_size - 1)) * xroce_sq_cached_size(sq);
}

static inline struct xroce_cached_swqe *xroce_sq_oldest(const struct xroce_sq *sq)
{
	return sq->ring.index == sq->fetched ? NULL : xroce_sq_at(sq, sq->ring.index);
}

/* Caches the next WQE, which may move the others. Returns NULL if there is no WQE or no room. */
struct xroce_cached_swqe *xroce_sq_fetch(struct xroce_sq *sq);
/*
 * Completes the oldest WQE. It gets a CQE if it is signaled or has failed (IBA 10.7.3.1). Returns
 * what xroce_cq_push() does.
 */
int xroce_sq_complete(struct xroce_sq *sq, struct ib_qp *ibqp, enum ib_wc_status status,
		      u32 vendor_err);

/*
 * Posts the work requests of a kernel user. @address fills in a datagram's destination, or is NULL.
 * @srqn is for XRC.
 */
int xroce_sq_post(struct xroce_sq *sq, const struct ib_send_wr *wr,
		  const struct ib_send_wr **bad_wr, u32 srqn,
		  void (*address)(struct xroce_send_wqe *wqe, const struct ib_send_wr *wr));

#endif
