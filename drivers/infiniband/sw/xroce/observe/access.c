// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "observe/access.h"
#include "wire/crc.h"

#define CHUNK_PAGES	16

/* Some pages of a region, noted under its lock. They are only compared, and so are not held. */
struct chunk {
	struct mm_struct *mm;	/* held, or NULL if the pages are not to be compared */
	unsigned long address;	/* where the first page was when it was registered */
	struct page *pages[CHUNK_PAGES];
	u32 count;
	u32 *checksum;		/* may be NULL */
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

static int note_page(void *bytes, u32 len, u32 done, void *arg)
{
	struct chunk *chunk = arg;

	if (chunk->checksum)
		*chunk->checksum = xroce_crc32(*chunk->checksum, bytes, len);
	if (chunk->mm)
		chunk->pages[chunk->count++] = virt_to_page(bytes);
	return 0;
}

/* Visits the pages at the start of @rest, which it shortens. Only pinned ones can be stale. */
static int take_chunk(const struct xroce_mr *mr, struct xroce_sge *rest, struct chunk *chunk,
		      struct mm_struct *mm)
{
	struct xroce_memory *memory = mr->memory;
	u64 position = xroce_mr_position(mr, rest->addr);
	u32 len = min_t(u32, rest->length, CHUNK_PAGES * PAGE_SIZE - offset_in_page(position));

	if (memory->mm && memory->blocks && mmget_not_zero(mm ?: memory->mm))
		chunk->mm = mm ?: memory->mm;
	if (!chunk->mm && !chunk->checksum)
		len = rest->length;
	chunk->address = memory->address + (position & PAGE_MASK);
	rest->addr += len;
	rest->length -= len;
	if (!chunk->mm && !chunk->checksum)
		return 0;
	return xroce_memory_access(memory, (struct xroce_transfer){
		.position = position, .len = len, .visit = note_page, .arg = chunk,
	});
}

/* A checksum can then cover all that the process has in memory, and causes no page fault. */
static void mirror_pages(const struct xroce_accessor *who, const struct xroce_sge *sge)
{
	struct xroce_mr *mr = xroce_mr_get(who, sge->key, sge->addr, sge->length);
	struct xroce_memory *memory;
	u64 position;

	if (IS_ERR(mr))
		return;
	memory = xroce_memory_get(mr->memory);
	position = xroce_mr_position(mr, sge->addr);
	xroce_mr_put(mr);
	if (memory->ops->fetch)
		memory->ops->fetch(memory, &position, position + sge->length, XROCE_FETCH_NO_FAULT);
	xroce_memory_put(memory);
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
	if (checksum && rest.length)
		mirror_pages(who, &rest);
	while (rest.length && !verdict->reason && !fatal_signal_pending(current)) {
		struct xroce_mr *mr = xroce_mr_get(who, rest.key, rest.addr, rest.length);
		struct chunk chunk = { .checksum = checksum };

		if (IS_ERR(mr)) {
			verdict->reason = xroce_key_reason(PTR_ERR(mr));
			return;
		}
		verdict->reason = xroce_key_reason(take_chunk(mr, &rest, &chunk, mm));
		xroce_mr_put(mr);
		if (chunk.mm) {
			if (is_stale(&chunk))
				verdict->flags |= XROCE_VERDICT_STALE;
			mmput(chunk.mm);
		}
		cond_resched();
	}
}
