// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * On-demand paging (ODP): a mirror of some of a process's page table, which holds no reference to
 * any page. An MMU notifier removes pages before they change. The mirror is sparse, so one that
 * covers the whole address space costs only what has been used.
 */
#include <linux/memcontrol.h>
#include <linux/mmu_notifier.h>
#include <linux/sched/mm.h>

#include "memory/fault.h"
#include "memory/kinds.h"

#define BATCH_PAGES	32

/* An entry of the mirror is a PFN, shifted by one bit, and this. */
#define WRITABLE	1UL

struct paged {
	struct xroce_memory memory;
	struct mmu_interval_notifier notifier;
	struct xarray pages;		/* by position; its lock guards @batches too */
	struct list_head batches;
	rwlock_t access_lock;		/* held for reading by whoever uses an entry's page */
	struct mem_cgroup *memcg;
	struct xroce_page_counters counters;
};

/*
 * Pages that are being looked up. The notifier's own sequence number would do to notice that they
 * have changed meanwhile, but in an implicit region, so would any change to any other page.
 */
struct batch {
	struct list_head link;
	unsigned long first;
	unsigned long count;
	bool stale;
	struct page *pages[BATCH_PAGES];
};

static struct paged *to_paged(struct xroce_memory *memory)
{
	return container_of(memory, struct paged, memory);
}

static int access(struct xroce_memory *memory, struct xroce_transfer *transfer)
{
	struct paged *paged = to_paged(memory);
	int err = 0;

	read_lock(&paged->access_lock);
	while (transfer->len && !err) {
		void *entry = xa_load(&paged->pages, transfer->position >> PAGE_SHIFT);
		unsigned long value = xa_to_value(entry);

		if (!entry || (transfer->write && !(value & WRITABLE)))
			break;
		err = xroce_transfer_step(transfer, page_address(pfn_to_page(value >> 1)) +
						    offset_in_page(transfer->position), PAGE_SIZE);
	}
	read_unlock(&paged->access_lock);
	return err || !transfer->len ? err : xroce_fault(memory, transfer, paged->memcg);
}

static bool invalidate(struct mmu_interval_notifier *notifier,
		       const struct mmu_notifier_range *range, unsigned long sequence)
{
	struct paged *paged = container_of(notifier, struct paged, notifier);
	unsigned long base = paged->memory.address, count = 0;
	unsigned long first = (max(range->start, base) - base) >> PAGE_SHIFT;
	unsigned long last = (range->end - 1 - base) >> PAGE_SHIFT;
	XA_STATE(xas, &paged->pages, first);
	struct batch *batch;
	void *entry;

	xas_lock(&xas);
	mmu_interval_set_seq(notifier, sequence);
	list_for_each_entry(batch, &paged->batches, link)
		batch->stale |= batch->first <= last && first < batch->first + batch->count;
	xas_for_each(&xas, entry, last) {
		xas_store(&xas, NULL);
		if (++count % XA_CHECK_SCHED || !mmu_notifier_range_blockable(range))
			continue;
		xas_pause(&xas);
		xas_unlock(&xas);
		cond_resched();
		xas_lock(&xas);
	}
	xas_unlock(&xas);
	atomic64_add(count, &paged->counters.invalidations);

	/* Wait for the accesses in progress, even if another invalidation has taken the entries. */
	write_lock_bh(&paged->access_lock);
	write_unlock_bh(&paged->access_lock);
	return true;
}

/*
 * Returns how many pages it has got, or an errno. For writing, this also marks them dirty. They
 * cannot be cleaned without an invalidation, so the driver's writes are never lost.
 */
static long get_pages(struct paged *paged, struct batch *batch, u32 flags)
{
	unsigned int gup_flags = (flags & XROCE_FETCH_WRITE ? FOLL_WRITE : 0) |
				 (flags & XROCE_FETCH_NO_FAULT ? FOLL_NOFAULT : 0);
	struct mm_struct *mm = paged->memory.mm;
	int locked = 1;
	long count;

	/* This waits for the invalidations that have passed the notifier, but are not over. */
	mmu_interval_read_begin(&paged->notifier);
	if (mmap_read_lock_killable(mm))
		return -EINTR;
	count = get_user_pages_remote(mm, paged->memory.address + (batch->first << PAGE_SHIFT),
				      batch->count, gup_flags, batch->pages, &locked);
	if (locked)
		mmap_read_unlock(mm);
	return count;
}

/* Returns @count, -EAGAIN if the batch is stale, or -ENOMEM. */
static long store_pages(struct paged *paged, const struct batch *batch, long count, u32 flags)
{
	unsigned long writable = flags & XROCE_FETCH_WRITE ? WRITABLE : 0;
	XA_STATE(xas, &paged->pages, 0);
	long i = 0, added = 0;

	do {
		xas_lock(&xas);
		for (; i < count && !batch->stale; i++) {
			void *old;

			xas_set(&xas, batch->first + i);
			old = xas_load(&xas);
			if (old && (xa_to_value(old) & WRITABLE) >= writable)
				continue;
			xas_store(&xas, xa_mk_value(page_to_pfn(batch->pages[i]) << 1 | writable));
			if (xas_error(&xas))
				break;
			added++;
		}
		xas_unlock(&xas);
	} while (xas_nomem(&xas, GFP_KERNEL_ACCOUNT));

	if (flags & XROCE_FETCH_ADVISED)
		atomic64_add(added, &paged->counters.prefetches);
	else
		atomic64_add(added, &paged->counters.faults);
	return xas_error(&xas) ?: i < count ? -EAGAIN : count;
}

static long fetch_batch(struct paged *paged, unsigned long first, unsigned long count, u32 flags)
{
	struct batch batch = { .first = first, .count = min_t(unsigned long, count, BATCH_PAGES) };
	long got, result;

	xa_lock(&paged->pages);
	list_add(&batch.link, &paged->batches);
	xa_unlock(&paged->pages);

	got = get_pages(paged, &batch, flags);
	result = got > 0 ? store_pages(paged, &batch, got, flags) : got;
	while (got > 0)
		put_page(batch.pages[--got]);

	xa_lock(&paged->pages);
	list_del(&batch.link);
	xa_unlock(&paged->pages);
	return result;
}

static int fetch(struct xroce_memory *memory, u64 *position, u64 end, u32 flags)
{
	unsigned long index = *position >> PAGE_SHIFT, last = (end - 1) >> PAGE_SHIFT;
	struct mem_cgroup *outer;
	long count = 0;

	if (!mmget_not_zero(memory->mm))
		return -EFAULT;
	outer = set_active_memcg(to_paged(memory)->memcg);
	/* It gives up once the region has gone, and has left it the only reference. */
	for (; index <= last && kref_read(&memory->ref) > 1; index += count) {
		count = fetch_batch(to_paged(memory), index, last - index + 1, flags);
		/* The fault itself makes a batch stale, if it copies a page on write. */
		if (count == -EAGAIN)
			count = 0;
		else if (flags & XROCE_FETCH_NO_FAULT && (!count || count == -EFAULT))
			count = 1;
		else if (count <= 0)
			break;
		cond_resched();
	}
	set_active_memcg(outer);
	mmput(memory->mm);
	*position = (u64)index << PAGE_SHIFT;
	if (count == -ENOMEM || count == -EINTR)
		return count;
	return index <= last ? -EFAULT : 0;
}

static void release(struct xroce_memory *memory)
{
	struct paged *paged = to_paged(memory);

	if (paged->notifier.mm)
		mmu_interval_notifier_remove(&paged->notifier);
	xa_destroy(&paged->pages);
	mem_cgroup_put(paged->memcg);
}

struct xroce_memory *xroce_paged_memory(u64 start, u64 length)
{
	static const struct mmu_interval_notifier_ops notifier_ops = { .invalidate = invalidate };
	static const struct xroce_memory_ops ops = {
		.type = "on-demand", .access = access, .fetch = fetch, .release = release,
	};
	struct paged *paged;
	int err;

	if (!current->mm || !length || start + (length - 1) < start)
		return ERR_PTR(-EINVAL);
	paged = xroce_memory_alloc(&ops, sizeof(*paged));
	if (!paged)
		return ERR_PTR(-ENOMEM);
	paged->memory.mm = current->mm;
	paged->memory.address = start & PAGE_MASK;
	paged->memory.writable = true;
	paged->memory.counters = &paged->counters;
	xa_init_flags(&paged->pages, XA_FLAGS_ACCOUNT);
	INIT_LIST_HEAD(&paged->batches);
	rwlock_init(&paged->access_lock);
	paged->memcg = get_mem_cgroup_from_mm(current->mm);

	err = mmu_interval_notifier_insert(&paged->notifier, current->mm, start, length,
					   &notifier_ops);
	if (!err)
		return &paged->memory;
	xroce_memory_put(&paged->memory);
	return ERR_PTR(err);
}
