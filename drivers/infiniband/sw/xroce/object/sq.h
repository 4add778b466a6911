/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A send queue. A request keeps its place in the ring until its completion, or a later one,
 * is polled. It is read only once, when its turn comes; the driver works from that copy. There
 * is always room for one copy, and for more while the queue is busy and memory allows.
 */
#ifndef XROCE_OBJECT_SQ_H
#define XROCE_OBJECT_SQ_H

#include "object/cq.h"

#define XROCE_MAX_CACHED_WQES	128U

/* Beside the traits of wire/opcode.h: the request makes no packet. */
#define XROCE_LOCAL	BIT(31)
/* And it is not for a process to make. */
#define XROCE_KERNEL	BIT(30)

/* The checked copy of a send request. */
struct xroce_cached_swqe {
	u32 traits;		/* XROCE_LOCAL, or one of XROCE_REQUEST and its header */
	u32 length;
	enum ib_wc_status status;	/* other than success: it cannot be carried out */
	u32 psn;		/* the requester's: the first PSN, and one past the last */
	u32 end_psn;
	struct xroce_send_wqe wqe;
	struct xroce_sge sge[];	/* or the inline bytes */
};

/* The QP's lock guards all but the ring's producer end. */
struct xroce_sq {
	struct xroce_ring ring;	/* its index is the oldest incomplete request */
	u32 fetched;		/* the first request that has no copy yet */
	u32 reported;		/* the first that no completion stands for */
	u32 cache_size;		/* a power of two */
	void *cache;		/* @idle_cache, or an allocation for several */
	void *idle_cache;
	struct mem_cgroup *memcg;	/* pays for them */
	u64 trim_at;		/* 0 unless the queue is empty and has several */
	u32 max_sge;
	u32 max_inline;
	u32 max_msg_sz;
	u32 traits;		/* those that the QP's type allows */
	bool signal_all;
	struct xroce_cq *cq;
};

int xroce_sq_init(struct xroce_sq *sq, const struct xroce_limits *limits,
		  const struct ib_qp_init_attr *attr);
/* Also for a zeroed queue. */
void xroce_sq_cleanup(struct xroce_sq *sq);
void xroce_sq_discard(struct xroce_sq *sq);

/* Frees the spare copies of a queue that has long been empty. Due again at @sq->trim_at. */
void xroce_sq_trim(struct xroce_sq *sq, u64 now);

/* For a queue that no process will have. */
static inline void xroce_sq_allow_kernel_requests(struct xroce_sq *sq)
{
	if (sq->traits & XROCE_LOCAL)
		sq->traits |= XROCE_KERNEL;
}

static inline size_t xroce_sq_cached_size(const struct xroce_sq *sq)
{
	return offsetof(struct xroce_cached_swqe, wqe) + sq->ring.stride;
}

/* The copy of a request from the oldest up to, but without, @sq->fetched. */
static inline struct xroce_cached_swqe *xroce_sq_at(const struct xroce_sq *sq, u32 index)
{
	return sq->cache + (index & (sq->cache_size - 1)) * xroce_sq_cached_size(sq);
}

static inline struct xroce_cached_swqe *xroce_sq_oldest(const struct xroce_sq *sq)
{
	return sq->ring.index == sq->fetched ? NULL : xroce_sq_at(sq, sq->ring.index);
}

/* Returns NULL if there is no request, or too many are incomplete. May move the other copies. */
struct xroce_cached_swqe *xroce_sq_fetch(struct xroce_sq *sq);
/* Completes the oldest request. Returns what xroce_cq_push() does. */
int xroce_sq_complete(struct xroce_sq *sq, struct ib_qp *ibqp, enum ib_wc_status status);

/*
 * For kernel users. @address fills in what only the QP's type knows: the
 * destination of a datagram.
 */
int xroce_sq_post(struct xroce_sq *sq, const struct ib_send_wr *wr,
		  const struct ib_send_wr **bad_wr,
		  void (*address)(struct xroce_send_wqe *wqe, const struct ib_send_wr *wr));

#endif
