// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Device memory: pages of the driver's own, which a process reaches only by copying. */
#include <linux/uaccess.h>

#include "memory/kinds.h"

struct device_memory {
	struct xroce_memory memory;
	size_t pages;
};

static void release(struct xroce_memory *memory)
{
	size_t pages = container_of(memory, struct device_memory, memory)->pages;

	while (pages--)
		free_page((unsigned long)memory->blocks[pages]);
}

static const struct xroce_memory_ops ops = { .type = "device-memory", .release = release };

struct xroce_memory *xroce_device_memory(u64 size)
{
	struct device_memory *dm = xroce_memory_alloc(&ops, sizeof(*dm));
	size_t count = DIV_ROUND_UP_ULL(size, PAGE_SIZE);
	void **blocks;

	if (!dm)
		return ERR_PTR(-ENOMEM);
	blocks = kvmalloc_array(count, sizeof(*blocks), XROCE_GFP_BULK);
	dm->memory.blocks = blocks;
	for (; blocks && dm->pages < count; dm->pages++) {
		blocks[dm->pages] = (void *)get_zeroed_page(XROCE_GFP_BULK);
		if (!blocks[dm->pages])
			break;
	}
	if (dm->pages == count)
		return &dm->memory;
	xroce_memory_put(&dm->memory);
	return ERR_PTR(-ENOMEM);
}

int xroce_device_memory_copy(struct xroce_memory *memory, u64 position, void __user *buffer,
			     u64 len, bool to_device)
{
	size_t chunk;

	for (; len; len -= chunk, position += chunk, buffer += chunk) {
		void *bytes = memory->blocks[position >> PAGE_SHIFT] + offset_in_page(position);

		chunk = min_t(u64, len, PAGE_SIZE - offset_in_page(position));
		if (to_device ? copy_from_user(bytes, buffer, chunk) :
				copy_to_user(buffer, bytes, chunk))
			return -EFAULT;
	}
	return 0;
}
