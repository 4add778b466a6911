/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Fetches pages in the background, for callers that cannot sleep. Nobody is woken: whoever has got
 * -EAGAIN tries again later.
 *
 * A caller keeps a pointer to its last fault, which starts as NULL. So it has one at a time, and
 * never waits for another's. A page fault may take for ever, so nothing waits for one to end.
 */
#ifndef XROCE_MEMORY_FAULT_H
#define XROCE_MEMORY_FAULT_H

#include "memory/memory.h"

int xroce_faults_init(void);
void xroce_faults_exit(void);

/*
 * The page at @transfer's position is missing. Returns -ENODATA if the caller's last fault has
 * found it unmapped. Otherwise it returns -EAGAIN, and fetches it, at @memcg's cost.
 */
int xroce_fault(struct xroce_memory *memory, const struct xroce_transfer *transfer,
		struct mem_cgroup *memcg);
void xroce_fault_forget(struct xroce_fault **fault);

/* It is only advice, so it is dropped if the memory has many others in progress. May sleep. */
int xroce_prefetch(struct xroce_memory *memory, u64 position, u32 len, u32 flags);

#endif
