// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* All of the kernel's memory, for a kernel user's DMA MR. */
#include "memory/kinds.h"

static int access(struct xroce_memory *memory, struct xroce_transfer *transfer)
{
	int err = 0;

	while (transfer->len && !err)
		err = xroce_transfer_step(transfer, ib_virt_dma_to_ptr(transfer->position),
					  PAGE_SIZE);
	return err;
}

struct xroce_memory *xroce_kernel_memory(void)
{
	static const struct xroce_memory_ops ops = { .type = "dma", .access = access };

	return xroce_memory_alloc(&ops, sizeof(struct xroce_memory)) ?: ERR_PTR(-ENOMEM);
}
