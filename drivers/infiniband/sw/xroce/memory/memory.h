/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The memory behind a region. Each kind has a file in this folder. Bytes are named by their
 * position in the memory, and the caller has checked that they lie within it.
 */
#ifndef XROCE_MEMORY_MEMORY_H
#define XROCE_MEMORY_MEMORY_H

#include <linux/kref.h>

#include "compat.h"

/* Memory whose size a process chooses is charged to it, and fails without the OOM killer. */
#define XROCE_GFP_BULK	(GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

struct xroce_fault;
struct xroce_memory;

/* Handles @len bytes within one page, @done bytes into the transfer. It must not sleep. */
typedef int (*xroce_visit_bytes_fn)(void *bytes, u32 len, u32 done, void *arg);

struct xroce_transfer {
	u64 position;
	u32 len;
	u32 done;
	u32 wanted;			/* how many bytes from @position on will be needed soon */
	bool write;
	bool persistent;		/* what is written must be flushed from the CPU's cache */
	struct xroce_fault **fault;	/* see memory/fault.h; NULL if nothing is to be fetched */
	xroce_visit_bytes_fn visit;
	void *arg;
};

enum xroce_fetch_flags {
	XROCE_FETCH_WRITE	= BIT(0),
	XROCE_FETCH_NO_FAULT	= BIT(1),	/* takes only the pages that the process has now */
	XROCE_FETCH_ADVISED	= BIT(2),	/* by ibv_advise_mr() */
};

struct xroce_memory_ops {
	const char *type;	/* as dumps show it */
	/*
	 * Visits the bytes of memory that has no @blocks. Returns 0, the visitor's error, -EAGAIN
	 * if a page is not there yet, or -ENODATA if it never will be. Needs bottom halves off.
	 */
	int (*access)(struct xroce_memory *memory, struct xroce_transfer *transfer);
	/*
	 * Only memory whose pages come and go has this. Returns 0, or -EFAULT if one of them is not
	 * mapped, with *@position at that page. May sleep for as long as a page fault does.
	 */
	int (*fetch)(struct xroce_memory *memory, u64 *position, u64 end, u32 flags);
	/* May be NULL. Frees all but @blocks and the structure itself. May sleep. */
	void (*release)(struct xroce_memory *memory);
};

struct xroce_page_counters {
	atomic64_t faults;
	atomic64_t invalidations;
	atomic64_t prefetches;
};

/* Each kind's structure starts with this one. */
struct xroce_memory {
	const struct xroce_memory_ops *ops;
	/* NULL, or the kernel addresses of aligned blocks of one size, which stay in place. */
	void **blocks;
	u8 shift;
	bool copy_only;			/* its addresses do not lead to pages that can be held */
	bool writable;			/* it has been made for writing, if it has an @mm */
	struct mm_struct *mm;		/* NULL unless it is a part of a process's address space */
	unsigned long address;		/* where in that position 0 is */
	struct xroce_page_counters *counters;	/* NULL unless it has a fetch() */
	atomic_t prefetches;		/* those that are queued or running */
	u64 serial;
	struct kref ref;
};

/* Returns @size zeroed bytes that start with a memory, which has one reference, or NULL. */
void *xroce_memory_alloc(const struct xroce_memory_ops *ops, size_t size);
/* Accepts NULL. May sleep. */
void xroce_memory_put(struct xroce_memory *memory);

static inline struct xroce_memory *xroce_memory_get(struct xroce_memory *memory)
{
	kref_get(&memory->ref);
	return memory;
}

void xroce_memory_persist(void *bytes, u32 len);

/* Visits the next bytes of @transfer, which are at @bytes, up to the end of their page. */
static __always_inline int xroce_transfer_step(struct xroce_transfer *transfer, void *bytes,
					       u32 most)
{
	u32 len = min3(transfer->len, most, (u32)(PAGE_SIZE - offset_in_page(bytes)));
	int err = transfer->visit(bytes, len, transfer->done, transfer->arg);

	if (unlikely(transfer->persistent))
		xroce_memory_persist(bytes, len);
	transfer->position += len;
	transfer->done += len;
	transfer->len -= len;
	transfer->wanted -= len;
	return err;
}

/*
 * Does what the access() above does, for any memory. @transfer is passed by value, so that for
 * blocks the compiler sees which visitor it has.
 */
static __always_inline int xroce_memory_access(struct xroce_memory *memory,
					       struct xroce_transfer transfer)
{
	int err = 0;

	if (unlikely(!memory->blocks)) {
		struct xroce_transfer copy = transfer;

		return memory->ops->access(memory, &copy);
	}
	while (transfer.len && !err) {
		void *block = memory->blocks[transfer.position >> memory->shift];
		u64 offset = transfer.position & (BIT_ULL(memory->shift) - 1);

		err = xroce_transfer_step(&transfer, block + offset,
					  min_t(u64, BIT_ULL(memory->shift) - offset, PAGE_SIZE));
	}
	return err;
}

#endif
