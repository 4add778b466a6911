// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A dma-buf. The driver does no DMA, so it needs no attachment, but a mapping for the CPU. */
#include <linux/dma-buf.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "memory/kinds.h"

MODULE_IMPORT_NS(DMA_BUF_NAMESPACE);

struct dmabuf {
	struct xroce_memory memory;
	struct dma_buf *buffer;
	struct iosys_map map;
	bool begun;
};

static int access(struct xroce_memory *memory, struct xroce_transfer *transfer)
{
	void *start = container_of(memory, struct dmabuf, memory)->map.vaddr;
	int err = 0;

	while (transfer->len && !err)
		err = xroce_transfer_step(transfer, start + transfer->position, PAGE_SIZE);
	return err;
}

static void release(struct xroce_memory *memory)
{
	struct dmabuf *dmabuf = container_of(memory, struct dmabuf, memory);

	if (dmabuf->begun)
		dma_buf_end_cpu_access(dmabuf->buffer, DMA_BIDIRECTIONAL);
	if (iosys_map_is_set(&dmabuf->map))
		dma_buf_vunmap_unlocked(dmabuf->buffer, &dmabuf->map);
	if (!IS_ERR(dmabuf->buffer))
		dma_buf_put(dmabuf->buffer);
}

static const struct xroce_memory_ops ops = {
	.type = "dma-buf",
	.access = access,
	.release = release,
};

/* In Linux 6.11 and 6.12, udmabuf maps the first page of a huge page in place of each other one. */
static bool is_mapped_wrongly(const struct dmabuf *dmabuf)
{
	void *at, *end = dmabuf->map.vaddr + dmabuf->buffer->size;

	if (!UDMABUF_MAPS_HEAD_PAGES || strcmp(dmabuf->buffer->exp_name, "udmabuf") ||
	    !is_vmalloc_addr(dmabuf->map.vaddr))
		return false;
	for (at = dmabuf->map.vaddr; at < end; at += PAGE_SIZE) {
		struct page *page = vmalloc_to_page(at);

		if (PageHead(page) &&
		    (at + PAGE_SIZE >= end || vmalloc_to_page(at + PAGE_SIZE) != page + 1))
			return true;
	}
	return false;
}

static int map(struct dmabuf *dmabuf, u64 size)
{
	int err;

	if (size > dmabuf->buffer->size)
		return -EINVAL;
	if (!dmabuf->buffer->ops->vmap)
		return -EOPNOTSUPP;
	err = dma_buf_vmap_unlocked(dmabuf->buffer, &dmabuf->map);
	if (err)
		return err == -ENOMEM ? err : -EOPNOTSUPP;
	if (dmabuf->map.is_iomem || is_mapped_wrongly(dmabuf))
		return -EOPNOTSUPP;
	err = dma_buf_begin_cpu_access(dmabuf->buffer, DMA_BIDIRECTIONAL);
	dmabuf->begun = !err;
	return err;
}

struct xroce_memory *xroce_dmabuf_memory(int fd, u64 size)
{
	struct dmabuf *dmabuf = xroce_memory_alloc(&ops, sizeof(*dmabuf));
	int err;

	if (!dmabuf)
		return ERR_PTR(-ENOMEM);
	dmabuf->memory.copy_only = true;
	dmabuf->buffer = dma_buf_get(fd);
	err = PTR_ERR_OR_ZERO(dmabuf->buffer) ?: map(dmabuf, size);
	if (!err)
		return &dmabuf->memory;
	xroce_memory_put(&dmabuf->memory);
	return ERR_PTR(err);
}
