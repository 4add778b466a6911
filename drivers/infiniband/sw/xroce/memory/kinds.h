/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Makes each kind of memory. All return it with one reference, or an ERR_PTR(). */
#ifndef XROCE_MEMORY_KINDS_H
#define XROCE_MEMORY_KINDS_H

#include "memory/memory.h"

/* For a process's own memory, position 0 is the start of the page that has @start. */
struct xroce_memory *xroce_pinned_memory(struct ib_device *ibdev, u64 start, u64 length,
					 int access);

#ifdef CONFIG_INFINIBAND_ON_DEMAND_PAGING
struct xroce_memory *xroce_paged_memory(u64 start, u64 length);
#else
static inline struct xroce_memory *xroce_paged_memory(u64 start, u64 length)
{
	return ERR_PTR(-EOPNOTSUPP);
}
#endif

/* Position 0 is the start of the buffer, which must have at least @size bytes. */
struct xroce_memory *xroce_dmabuf_memory(int fd, u64 size);
struct xroce_memory *xroce_device_memory(u64 size);
/* Its positions are the kernel's DMA addresses. */
struct xroce_memory *xroce_kernel_memory(void);
/* It reads as zeros, and discards what is written. */
struct xroce_memory *xroce_null_memory(void);

/* Returns 0, or -EFAULT for a bad @buffer. May sleep. */
int xroce_device_memory_copy(struct xroce_memory *memory, u64 position, void __user *buffer,
			     u64 len, bool to_device);

#endif
