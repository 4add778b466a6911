/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Memory regions and their keys. */
#ifndef XROCE_OBJECT_MR_H
#define XROCE_OBJECT_MR_H

#include <linux/completion.h>
#include <linux/refcount.h>

#include "object/hca.h"

/* Constant once published. */
struct xroce_mr {
	struct ib_mr ibmr;
	struct xroce_hca *hca;
	const struct ib_pd *pd;
	u32 key;
	int access;
	u64 iova;
	u64 length;
	/* @iova lies in the first page. Without pages, addresses are the kernel's own. */
	struct page **pages;
	struct ib_umem *umem;

	refcount_t users;
	struct completion unused;
	struct rcu_head rcu;
};

/* Gives a filled-in region a key that cannot be guessed from other keys. */
int xroce_mr_publish(struct xroce_mr *mr);
/* Once this returns, the memory is not accessed again. Free @mr after a grace period. */
void xroce_mr_revoke(struct xroce_mr *mr);

/*
 * The check behind every access to memory: key, protection domain, range and
 * rights. Returns NULL, or the region, to be put without sleeping in between.
 */
struct xroce_mr *xroce_mr_get(struct xroce_hca *hca, const struct ib_pd *pd, u32 key,
			      u64 iova, u32 length, int rights);
void xroce_mr_put(struct xroce_mr *mr);

/* The kernel's address for a checked @iova, good to the end of its page. */
static inline void *xroce_mr_address(const struct xroce_mr *mr, u64 iova)
{
	if (!mr->pages)
		return ib_virt_dma_to_ptr(iova);
	return page_address(mr->pages[(iova >> PAGE_SHIFT) - (mr->iova >> PAGE_SHIFT)]) +
	       offset_in_page(iova);
}

#endif
