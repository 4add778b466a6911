// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The memory of ibv_alloc_null_mr(). */
#include "memory/kinds.h"

static int access(struct xroce_memory *memory, struct xroce_transfer *transfer)
{
	int err = 0;

	while (!transfer->write && transfer->len && !err)
		err = xroce_transfer_step(transfer, page_address(ZERO_PAGE(0)), PAGE_SIZE);
	return err;
}

struct xroce_memory *xroce_null_memory(void)
{
	static const struct xroce_memory_ops ops = { .type = "null", .access = access };
	struct xroce_memory *memory = xroce_memory_alloc(&ops, sizeof(*memory));

	if (!memory)
		return ERR_PTR(-ENOMEM);
	memory->copy_only = true;
	return memory;
}
