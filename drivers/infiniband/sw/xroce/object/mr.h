/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Memory regions (MRs) and their keys. A memory window (MW) is an MR here, with another's pages. */
#ifndef XROCE_OBJECT_MR_H
#define XROCE_OBJECT_MR_H

#include "object/hca.h"

struct xroce_mr {
	struct ib_mr ibmr;
	struct xroce_hca *hca;
	struct xroce_restrack restrack;		/* unused in an MW */
	struct xroce_page_list *page_list;	/* NULL unless the MR is for FRWR */
	enum ib_mw_type mw_type;		/* 0 unless this is an MW */
	atomic_t bound_mws;			/* MWs bound to this MR; -1 once it is revoked */

	/*
	 * Guards the fields below. Each access holds it for reading, so none outlasts an
	 * invalidation.
	 */
	rwlock_t lock;
	bool valid;
	bool persistent;		/* writes must be flushed from the CPU's cache */
	const struct ib_pd *pd;
	u32 key;
	int access;
	u64 iova;
	u64 length;
	struct xroce_memory *memory;	/* held, except by an MW */
	u64 start;			/* the position in @memory of the byte at @iova */
	struct xroce_mr *parent;	/* the MR that an MW is bound to */
	u32 qpn;			/* the only QP that an MW of type 2 serves */

	struct rcu_head rcu;
};

static inline struct xroce_mr *to_xroce_mr(struct ib_mr *ibmr)
{
	return container_of(ibmr, struct xroce_mr, ibmr);
}

/* Who uses a key, and for what. */
struct xroce_accessor {
	struct xroce_hca *hca;
	const struct ib_pd *pd;
	u32 qpn;	/* 0 for an XRC target, which cannot bind an MW and so may use any */
	int rights;
	/* See memory/fault.h. If it is NULL, a page that is absent stays so. */
	struct xroce_fault **fault;
	bool no_paging;	/* the device has no on-demand paging for this use */
};

/* The verbs let a program choose a key's low byte, so that is no part of the key's number. */
#define XROCE_KEY_TAG		GENMASK(7, 0)
#define XROCE_REMOTE_RIGHTS \
	(IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)

#define XROCE_FLUSH_RIGHTS	(IB_ACCESS_FLUSH_GLOBAL | IB_ACCESS_FLUSH_PERSISTENT)

/* Returns the rights that a FLUSH needs, or 0 if its type or level is invalid. */
static inline int xroce_flush_rights(u8 type, u8 level)
{
	if (type & ~(IB_FLUSH_GLOBAL | IB_FLUSH_PERSISTENT) || level > IB_FLUSH_MR)
		return 0;
	return (type & IB_FLUSH_GLOBAL ? IB_ACCESS_FLUSH_GLOBAL : 0) |
	       (type & IB_FLUSH_PERSISTENT ? IB_ACCESS_FLUSH_PERSISTENT : 0);
}

/* Gives a filled-in MR a random key, by which it can be found from now on. */
int xroce_mr_publish(struct xroce_mr *mr);
/*
 * Returns -EBUSY while an MW is bound to @mr (IBA 10.6.7.2.6). Otherwise the memory is not accessed
 * again, and @mr may be freed after an RCU grace period.
 */
int xroce_mr_revoke(struct xroce_mr *mr);

/*
 * Swaps the PD and rights of the published @mr and the unpublished @other, and their memory too if
 * @other has any. Returns -EBUSY while an MW is bound to @mr.
 */
int xroce_mr_exchange(struct xroce_mr *mr, struct xroce_mr *other);

/*
 * From here on, an error is one of those that xroce_key_reason() knows.
 *
 * Finds the MR or MW with @key's number in the accessor's PD, even if it is invalid, or returns an
 * ERR_PTR(). Needs RCU.
 */
struct xroce_mr *xroce_mr_find(const struct xroce_accessor *who, u32 key);

/* Checks that @key is valid for the accessor, whatever the range and rights. Needs @mr's lock. */
static inline int xroce_mr_check_owner(const struct xroce_mr *mr, const struct xroce_accessor *who,
				       u32 key)
{
	if (!mr->valid || mr->key != key)
		return -ENOKEY;
	if (mr->pd != who->pd)
		return -EXDEV;
	return mr->qpn && who->qpn && mr->qpn != who->qpn ? -EPERM : 0;
}

/*
 * The one check behind every access to memory: key, PD, range and rights. Returns an ERR_PTR(), or
 * the MR, which stays locked until xroce_mr_put(). Hold only one MR at a time.
 */
struct xroce_mr *xroce_mr_get(const struct xroce_accessor *who, u32 key, u64 iova, u64 length);
void xroce_mr_put(struct xroce_mr *mr);

/* Makes the same check without a range. */
int xroce_mr_check(const struct xroce_accessor *who, u32 key);

/* Returns where a checked @iova is in the MR's memory. */
static inline u64 xroce_mr_position(const struct xroce_mr *mr, u64 iova)
{
	return iova - mr->iova + mr->start;
}

#endif
