// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "object/frwr.h"

static const struct xroce_memory_ops ops = { .type = "fast" };

struct xroce_memory *xroce_frwr_memory(u32 capacity)
{
	struct xroce_page_list *page_list;

	page_list = xroce_memory_alloc(&ops, struct_size(page_list, blocks, capacity));
	if (!page_list)
		return ERR_PTR(-ENOMEM);
	page_list->capacity = capacity;
	page_list->memory.blocks = kvmalloc_array(capacity, sizeof(void *), GFP_KERNEL);
	if (page_list->memory.blocks)
		return &page_list->memory;
	xroce_memory_put(&page_list->memory);
	return ERR_PTR(-ENOMEM);
}

struct xroce_page_list *xroce_page_list_of(struct xroce_memory *memory)
{
	return memory->ops == &ops ? container_of(memory, struct xroce_page_list, memory) : NULL;
}

static int add_page(struct ib_mr *ibmr, u64 address)
{
	struct xroce_page_list *page_list = to_xroce_mr(ibmr)->page_list;

	if (page_list->count == page_list->capacity)
		return -ENOMEM;
	page_list->blocks[page_list->count++] = ib_virt_dma_to_ptr(address);
	return 0;
}

int xroce_frwr_map(struct ib_mr *ibmr, struct scatterlist *sg, int count, unsigned int *offset)
{
	struct xroce_page_list *page_list = to_xroce_mr(ibmr)->page_list;
	int mapped;

	if (!page_list || !is_power_of_2(ibmr->page_size) ||
	    !(ibmr->page_size & to_xroce_mr(ibmr)->hca->profile.page_size_cap))
		return -EINVAL;
	page_list->count = 0;
	mapped = ib_sg_to_pages(ibmr, sg, count, offset, add_page);
	if (ibmr->length > to_xroce_mr(ibmr)->hca->profile.max_mr_size) {
		page_list->count = 0;
		return -EINVAL;
	}
	/* The offset is saved now, because the MR's owner may still change its IOVA. */
	page_list->offset = ibmr->iova & (ibmr->page_size - 1);
	page_list->shift = ilog2(ibmr->page_size);
	return mapped;
}

static bool holds(const struct xroce_page_list *page_list, const struct xroce_bind *bind)
{
	u64 size = (u64)page_list->count << page_list->shift;

	return page_list->count && bind->length <= size - page_list->offset;
}

int xroce_frwr_register(const struct xroce_accessor *who, const struct xroce_bind *bind)
{
	const struct xroce_page_list *page_list;
	struct xroce_mr *mr;
	int err = 0;

	guard(rcu)();
	mr = xroce_mr_find(who, bind->mr_key);
	if (IS_ERR(mr))
		return PTR_ERR(mr);
	if (!mr->page_list)
		return -EINVAL;

	page_list = mr->page_list;
	write_lock_bh(&mr->lock);
	/* A revoked MR, whose count is -1, may have freed its page lists. */
	if (atomic_read(&mr->bound_mws) || mr->valid) {
		err = -EBUSY;
	} else if (!holds(page_list, bind)) {
		err = -ERANGE;
	} else {
		memcpy(mr->memory->blocks, page_list->blocks, page_list->count * sizeof(void *));
		mr->start = page_list->offset;
		mr->memory->shift = page_list->shift;
		WRITE_ONCE(mr->key, bind->mr_key);
		mr->access = bind->access & ~IB_ACCESS_MW_BIND;
		mr->persistent = bind->access & IB_ACCESS_FLUSH_PERSISTENT;
		mr->iova = bind->access & IB_ZERO_BASED ? 0 : bind->addr;
		mr->length = bind->length;
		mr->valid = true;
	}
	write_unlock_bh(&mr->lock);
	return err;
}
