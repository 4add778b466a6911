// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A process's pages, which stay pinned for as long as they are registered. */
#include "memory/kinds.h"

struct pinned {
	struct xroce_memory memory;
	struct ib_umem *umem;
};

static void release(struct xroce_memory *memory)
{
	ib_umem_release(container_of(memory, struct pinned, memory)->umem);
}

static const struct xroce_memory_ops ops = { .type = "user", .release = release };

static int pin(struct pinned *pinned, struct ib_device *ibdev, u64 start, u64 length, int access)
{
	struct ib_umem *umem = ib_umem_get_va(ibdev, start, length, access);
	struct sg_page_iter iter;
	void **blocks;
	size_t i = 0;

	if (IS_ERR(umem))
		return PTR_ERR(umem);
	pinned->umem = umem;
	blocks = kvmalloc_array(ib_umem_num_pages(umem), sizeof(*blocks), XROCE_GFP_BULK);
	if (!blocks)
		return -ENOMEM;
	pinned->memory.blocks = blocks;
	for_each_sgtable_page(&umem->sgt_append.sgt, &iter, 0)
		blocks[i++] = page_address(sg_page_iter_page(&iter));
	return 0;
}

struct xroce_memory *xroce_pinned_memory(struct ib_device *ibdev, u64 start, u64 length, int access)
{
	struct pinned *pinned = xroce_memory_alloc(&ops, sizeof(*pinned));
	int err;

	if (!pinned)
		return ERR_PTR(-ENOMEM);
	pinned->memory.mm = current->mm;
	pinned->memory.address = start & PAGE_MASK;
	pinned->memory.writable = ib_access_writable(access);
	/* No access fits in an empty region, so that needs no pages. */
	err = length ? pin(pinned, ibdev, start, length, access) : 0;
	if (!err)
		return &pinned->memory;
	xroce_memory_put(&pinned->memory);
	return ERR_PTR(err);
}
