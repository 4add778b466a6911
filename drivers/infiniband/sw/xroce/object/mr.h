/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Memory regions and their keys. A window is a region that borrows another's pages. */
#ifndef XROCE_OBJECT_MR_H
#define XROCE_OBJECT_MR_H

#include "object/hca.h"

/* Where a region's bytes are: in aligned blocks of one size, by their kernel addresses. */
struct xroce_layout {
	void **blocks;		/* without them, addresses are the kernel's own */
	u32 offset;		/* of the region's start, in the first block */
	u8 shift;
};

struct xroce_mr {
	struct ib_mr ibmr;
	struct xroce_hca *hca;
	struct xroce_restrack restrack;	/* not of a window */
	struct ib_umem *umem;
	struct xroce_page_list *page_list;	/* NULL unless it is for fast registration */
	enum ib_mw_type mw_type;	/* 0 unless it is a window */
	atomic_t bound_mws;		/* bound to this region; -1 once it is revoked */

	/* Read-held for each access, so that none outlasts an invalidation. Guards the rest. */
	rwlock_t lock;
	bool valid;
	bool persistent;		/* what is written must leave the CPU's cache */
	const struct ib_pd *pd;
	u32 key;
	int access;
	u64 iova;
	u64 length;
	struct xroce_layout layout;
	struct xroce_mr *parent;	/* of a bound window */
	u32 qpn;			/* the only QP that a window of type 2 serves */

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
	u32 qpn;	/* 0 for an XRC target, which cannot bind windows and so may use any */
	int rights;
};

/* The low byte of a key is not part of its number, as the verbs define it. */
#define XROCE_KEY_TAG		GENMASK(7, 0)
#define XROCE_REMOTE_RIGHTS \
	(IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)

#define XROCE_FLUSH_RIGHTS	(IB_ACCESS_FLUSH_GLOBAL | IB_ACCESS_FLUSH_PERSISTENT)

/* The rights that a flush needs, or 0 if there is no such flush. */
static inline int xroce_flush_rights(u8 type, u8 level)
{
	if (type & ~(IB_FLUSH_GLOBAL | IB_FLUSH_PERSISTENT) || level > IB_FLUSH_MR)
		return 0;
	return (type & IB_FLUSH_GLOBAL ? IB_ACCESS_FLUSH_GLOBAL : 0) |
	       (type & IB_FLUSH_PERSISTENT ? IB_ACCESS_FLUSH_PERSISTENT : 0);
}

/* Gives a filled-in region a key that cannot be guessed from other keys. */
int xroce_mr_publish(struct xroce_mr *mr);
/*
 * Returns -EBUSY while a window is bound to @mr. Otherwise the memory is not
 * accessed again, and @mr may be freed after a grace period.
 */
int xroce_mr_revoke(struct xroce_mr *mr);

/*
 * Swaps PD and rights between a published region and one that is not, and their
 * memory too if @other has any. Returns -EBUSY while a window is bound to @mr.
 */
int xroce_mr_exchange(struct xroce_mr *mr, struct xroce_mr *other);

/* Finds what has @key's number in the accessor's PD, whatever its state. Under RCU. */
struct xroce_mr *xroce_mr_find(const struct xroce_accessor *who, u32 key);

static inline bool xroce_mr_serves(const struct xroce_mr *mr, const struct xroce_accessor *who,
				   u32 key)
{
	return mr->valid && mr->key == key && mr->pd == who->pd &&
	       (!mr->qpn || !who->qpn || mr->qpn == who->qpn);
}

/*
 * The check behind every access to memory: key, protection domain, range and
 * rights. Returns NULL, or the region, locked until it is put. Hold one at a time.
 */
struct xroce_mr *xroce_mr_get(const struct xroce_accessor *who, u32 key, u64 iova, u64 length);
void xroce_mr_put(struct xroce_mr *mr);

/* The same check without a range. */
bool xroce_mr_grants(const struct xroce_accessor *who, u32 key);

/* The layout of what follows a checked @iova, in a region that has blocks. */
static inline struct xroce_layout xroce_mr_layout_at(const struct xroce_mr *mr, u64 iova)
{
	u64 position = iova - mr->iova + mr->layout.offset;

	return (struct xroce_layout){
		.blocks = mr->layout.blocks + (position >> mr->layout.shift),
		.offset = position & (BIT(mr->layout.shift) - 1),
		.shift = mr->layout.shift,
	};
}

/* The kernel's address for a checked @iova. Cuts @len to what follows it in one block and page. */
static inline void *xroce_mr_address(const struct xroce_mr *mr, u64 iova, u32 *len)
{
	void *memory = ib_virt_dma_to_ptr(iova);

	if (mr->layout.blocks) {
		struct xroce_layout at = xroce_mr_layout_at(mr, iova);

		memory = at.blocks[0] + at.offset;
		*len = min_t(u32, *len, BIT(at.shift) - at.offset);
	}
	*len = min_t(u32, *len, PAGE_SIZE - offset_in_page(memory));
	return memory;
}

#endif
