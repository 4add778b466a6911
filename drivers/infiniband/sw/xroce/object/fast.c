// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "object/fast.h"

int xroce_fast_init(struct xroce_mr *mr, u32 capacity)
{
	mr->layout.blocks = kvmalloc_array(capacity, sizeof(*mr->layout.blocks), GFP_KERNEL);
	mr->staging = kvzalloc(struct_size(mr->staging, blocks, capacity), GFP_KERNEL);
	if (!mr->layout.blocks || !mr->staging)
		return -ENOMEM;
	mr->staging->capacity = capacity;
	return 0;
}

static int stage_block(struct ib_mr *ibmr, u64 address)
{
	struct xroce_staging *staging = to_xroce_mr(ibmr)->staging;

	if (staging->count == staging->capacity)
		return -ENOMEM;
	staging->blocks[staging->count++] = ib_virt_dma_to_ptr(address);
	return 0;
}

int xroce_fast_map(struct ib_mr *ibmr, struct scatterlist *sg, int count, unsigned int *offset)
{
	struct xroce_staging *staging = to_xroce_mr(ibmr)->staging;
	int mapped;

	if (!staging || !is_power_of_2(ibmr->page_size) || !(ibmr->page_size & XROCE_BLOCK_SIZES))
		return -EINVAL;
	staging->count = 0;
	mapped = ib_sg_to_pages(ibmr, sg, count, offset, stage_block);
	/* Its owner may yet give the region any other address. */
	staging->offset = ibmr->iova & (ibmr->page_size - 1);
	staging->shift = ilog2(ibmr->page_size);
	return mapped;
}

static bool holds(const struct xroce_staging *staging, const struct xroce_bind *bind)
{
	u64 size = (u64)staging->count << staging->shift;

	return staging->count && bind->length <= size - staging->offset;
}

int xroce_fast_register(const struct xroce_accessor *who, const struct xroce_bind *bind)
{
	const struct xroce_staging *staging;
	struct xroce_mr *mr;
	bool allowed;

	guard(rcu)();
	mr = xroce_mr_find(who, bind->mr_key);
	if (!mr || !mr->staging)
		return -EACCES;

	staging = mr->staging;
	write_lock_bh(&mr->lock);
	/* The lists of a revoked region may have been freed. */
	allowed = !atomic_read(&mr->windows) && !mr->valid && holds(staging, bind);
	if (allowed) {
		memcpy(mr->layout.blocks, staging->blocks, staging->count * sizeof(void *));
		mr->layout.offset = staging->offset;
		mr->layout.shift = staging->shift;
		WRITE_ONCE(mr->key, bind->mr_key);
		mr->access = bind->access & ~IB_ACCESS_MW_BIND;
		mr->persistent = bind->access & IB_ACCESS_FLUSH_PERSISTENT;
		mr->iova = bind->access & IB_ZERO_BASED ? 0 : bind->addr;
		mr->length = bind->length;
		mr->valid = true;
	}
	write_unlock_bh(&mr->lock);
	return allowed ? 0 : -EACCES;
}
