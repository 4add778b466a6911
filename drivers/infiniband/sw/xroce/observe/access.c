// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "observe/access.h"
#include "wire/crc.h"

#define CHUNK_PAGES	16

/* Some pages of a region, noted under its lock. They are only compared, and so are not held. */
struct chunk {
	struct mm_struct *mm;	/* held, or NULL if the process has exited */
	unsigned long address;	/* where the first page was when it was registered */
	struct page *pages[CHUNK_PAGES];
	u32 count;
};

static void describe_key(const struct xroce_accessor *who, u32 key, struct xroce_verdict *verdict)
{
	struct xroce_mr *mr;

	guard(rcu)();
	mr = xroce_mr_find(who, key);
	if (IS_ERR(mr))
		return;

	read_lock_bh(&mr->lock);
	if (!xroce_mr_check_owner(mr, who, key)) {
		const struct xroce_restrack *restrack = &(mr->parent ?: mr)->restrack;

		verdict->flags |= XROCE_VERDICT_FOUND;
		verdict->iova = mr->iova;
		verdict->length = mr->length;
		verdict->access = mr->access;
		verdict->mrn = xroce_restrack_id(restrack);
		verdict->label = xroce_label_get(restrack);
	}
	read_unlock_bh(&mr->lock);
}

/* Notes the pages at the start of @rest, which it shortens. @checksum may be NULL. */
static void take_chunk(const struct xroce_mr *mr, struct xroce_sge *rest, struct chunk *chunk,
		       u32 *checksum)
{
	const struct xroce_mr *region = mr->parent ?: mr;
	size_t index = xroce_mr_layout_at(mr, rest->addr).blocks - region->layout.blocks;

	chunk->address = (region->umem->address & PAGE_MASK) + index * PAGE_SIZE;
	chunk->mm = chunk->mm ?: region->umem->owning_mm;
	if (!mmget_not_zero(chunk->mm))
		chunk->mm = NULL;

	while (rest->length && chunk->count < CHUNK_PAGES) {
		u32 len = rest->length;
		void *memory = xroce_mr_address(mr, rest->addr, &len);

		if (checksum)
			*checksum = xroce_crc32(*checksum, memory, len);
		chunk->pages[chunk->count++] = virt_to_page(memory);
		rest->addr += len;
		rest->length -= len;
	}
}

/* A page that mprotect() has closed is still in its place, hence FOLL_FORCE. */
static bool is_stale(const struct chunk *chunk)
{
	struct page *pages[CHUNK_PAGES];
	bool stale;
	long count;

	mmap_read_lock(chunk->mm);
	count = get_user_pages_remote(chunk->mm, chunk->address, chunk->count, FOLL_FORCE, pages,
				      NULL);
	mmap_read_unlock(chunk->mm);
	if (count < 0)
		return count == -EFAULT;

	stale = count < chunk->count || memcmp(pages, chunk->pages, count * sizeof(*pages));
	while (count--)
		put_page(pages[count]);
	return stale;
}

void xroce_try_access(const struct xroce_accessor *who, const struct xroce_access *access,
		      struct mm_struct *mm, struct xroce_verdict *verdict)
{
	u32 *checksum = access->flags & XROCE_ACCESS_CHECKSUM ? &verdict->checksum : NULL;
	struct xroce_sge rest = access->sge;

	describe_key(who, rest.key, verdict);
	while (rest.length && !fatal_signal_pending(current)) {
		struct xroce_mr *mr = xroce_mr_get(who, rest.key, rest.addr, rest.length);
		struct chunk chunk = { .mm = mm };

		if (IS_ERR(mr)) {
			verdict->reason = xroce_key_reason(PTR_ERR(mr));
			return;
		}
		take_chunk(mr, &rest, &chunk, checksum);
		xroce_mr_put(mr);
		if (!chunk.mm)
			return;

		if (is_stale(&chunk))
			verdict->flags |= XROCE_VERDICT_STALE;
		mmput(chunk.mm);
		cond_resched();
	}
}
