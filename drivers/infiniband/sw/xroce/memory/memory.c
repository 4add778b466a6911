// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/libnvdimm.h>

#include "memory/memory.h"

void *xroce_memory_alloc(const struct xroce_memory_ops *ops, size_t size)
{
	struct xroce_memory *memory = kvzalloc(size, GFP_KERNEL_ACCOUNT);
	static atomic64_t serials;

	if (!memory)
		return NULL;
	memory->ops = ops;
	memory->shift = PAGE_SHIFT;
	memory->serial = atomic64_inc_return(&serials);
	kref_init(&memory->ref);
	return memory;
}

static void release(struct kref *ref)
{
	struct xroce_memory *memory = container_of(ref, struct xroce_memory, ref);

	if (memory->ops->release)
		memory->ops->release(memory);
	kvfree(memory->blocks);
	kvfree(memory);
}

void xroce_memory_put(struct xroce_memory *memory)
{
	if (memory)
		kref_put(&memory->ref, release);
}

/* It is done at once, because a later FLUSH may name more memory than one softirq can walk. */
void xroce_memory_persist(void *bytes, u32 len)
{
	arch_wb_cache_pmem(bytes, len);
	pmem_wmb();
}
