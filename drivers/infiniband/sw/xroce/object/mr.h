/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Memory regions and their keys. A window is a region that borrows another's pages. */
#ifndef XROCE_OBJECT_MR_H
#define XROCE_OBJECT_MR_H

#include "object/hca.h"

struct xroce_mr {
	struct ib_mr ibmr;
	struct xroce_hca *hca;
	const struct ib_pd *pd;
	struct ib_umem *umem;
	enum ib_mw_type window_type;	/* 0 unless it is a window */
	atomic_t windows;		/* bound to this region; -1 once it is revoked */

	/* Read-held for each access, so that none outlasts an invalidation. Guards the rest. */
	rwlock_t lock;
	bool valid;
	u32 key;
	int access;
	u64 iova;
	u64 length;
	/* Without pages, addresses are the kernel's own. */
	struct page **pages;
	u32 page_offset;		/* of @iova */
	struct xroce_mr *parent;	/* of a bound window */
	u32 qpn;			/* the only QP that a window of type 2 serves */

	struct rcu_head rcu;
};

/* Who uses a key, and for what. */
struct xroce_accessor {
	struct xroce_hca *hca;
	const struct ib_pd *pd;
	u32 qpn;	/* 0 for an XRC target, which cannot bind windows and so may use any */
	int rights;
};

/* The low byte of a key is not part of its number, as the verbs define it. */
#define XROCE_KEY_TAG		GENMASK(7, 0)
#define XROCE_REMOTE_RIGHTS \
	(IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)

/* Gives a filled-in region a key that cannot be guessed from other keys. */
int xroce_mr_publish(struct xroce_mr *mr);
/*
 * Returns -EBUSY while a window is bound to @mr. Otherwise the memory is not
 * accessed again, and @mr may be freed after a grace period.
 */
int xroce_mr_revoke(struct xroce_mr *mr);

/* Finds what has @key's number in the accessor's PD, whatever its state. Under RCU. */
struct xroce_mr *xroce_mr_find(const struct xroce_accessor *who, u32 key);

static inline bool xroce_mr_serves(const struct xroce_mr *mr, const struct xroce_accessor *who,
				   u32 key)
{
	return mr->valid && mr->key == key && (!mr->qpn || !who->qpn || mr->qpn == who->qpn);
}

/*
 * The check behind every access to memory: key, protection domain, range and
 * rights. Returns NULL, or the region, locked until it is put. Hold one at a time.
 */
struct xroce_mr *xroce_mr_get(const struct xroce_accessor *who, u32 key, u64 iova, u64 length);
void xroce_mr_put(struct xroce_mr *mr);

/* How far into its pages a checked @iova lies. */
static inline u64 xroce_mr_position(const struct xroce_mr *mr, u64 iova)
{
	return iova - mr->iova + mr->page_offset;
}

/* The kernel's address for a checked @iova, good to the end of its page. */
static inline void *xroce_mr_address(const struct xroce_mr *mr, u64 iova)
{
	u64 position = xroce_mr_position(mr, iova);

	if (!mr->pages)
		return ib_virt_dma_to_ptr(iova);
	return page_address(mr->pages[position >> PAGE_SHIFT]) + offset_in_page(position);
}

#endif
