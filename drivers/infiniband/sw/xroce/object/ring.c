// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "object/hca.h"
#include "object/ring.h"

/* This owns a shared ring's memory, because an mmap() may still be using it at destruction. */
struct ring_mapping {
	struct rdma_user_mmap_entry entry;
	void *memory;
};

static size_t ring_size(const struct xroce_ring *ring)
{
	return PAGE_ALIGN(sizeof(*ring->header) + (size_t)ring->entries * ring->stride);
}

int xroce_ring_init(struct xroce_ring *ring, u32 depth, u32 stride)
{
	ring->entries = roundup_pow_of_two(depth);
	ring->depth = depth;
	ring->stride = stride;
	spin_lock_init(&ring->post_lock);
	ring->header = __vmalloc(ring_size(ring), XROCE_GFP_BULK | __GFP_ZERO);
	if (!ring->header)
		return -ENOMEM;
	ring->header->depth = depth;
	return 0;
}

void xroce_ring_cleanup(struct xroce_ring *ring)
{
	xroce_ring_free(ring->spare);
	xroce_ring_set_flag(ring, XROCE_RING_DEAD, true);
	if (ring->mapping)
		rdma_user_mmap_entry_remove(ring->mapping);
	else
		vfree(ring->header);
}

struct xroce_ring *xroce_ring_alloc(u32 depth, u32 stride)
{
	struct xroce_ring *ring = kzalloc(sizeof(*ring), GFP_KERNEL_ACCOUNT);

	if (ring && xroce_ring_init(ring, depth, stride)) {
		kfree(ring);
		return NULL;
	}
	return ring;
}

void xroce_ring_free(struct xroce_ring *ring)
{
	if (ring)
		xroce_ring_cleanup(ring);
	kfree(ring);
}

static int move(struct xroce_ring *ring, struct xroce_ring *spare, bool producer)
{
	u32 index, first, end;

	first = producer ? READ_ONCE(ring->header->consumer) : ring->index;
	end = producer ? ring->index : READ_ONCE(ring->header->producer);
	if (end - first > min(ring->entries, spare->depth))
		return -EINVAL;

	for (index = first; index != end; index++)
		memcpy(xroce_ring_entry(spare, index), xroce_ring_entry(ring, index), ring->stride);
	*spare->header = (struct xroce_ring_header){
		.producer = end,
		.consumer = first,
		.flags = ring->flags,
		.wake = READ_ONCE(ring->header->wake),
		.depth = spare->depth,
	};
	swap(ring->header, spare->header);
	swap(ring->entries, spare->entries);
	swap(ring->depth, spare->depth);
	swap(ring->mapping, spare->mapping);
	return 0;
}

int xroce_ring_move(struct xroce_ring *ring, struct xroce_ring *spare, bool producer)
{
	unsigned long flags;
	int err;

	/*
	 * A process keeps away from its own end meanwhile, so interrupts can stay on for a long
	 * copy.
	 */
	if (ring->mapping)
		return move(ring, spare, producer);
	spin_lock_irqsave(&ring->post_lock, flags);
	err = move(ring, spare, producer);
	spin_unlock_irqrestore(&ring->post_lock, flags);
	return err;
}

int xroce_ring_share(struct xroce_ring *ring, struct ib_ucontext *context,
		     struct xroce_ring_info *info)
{
	struct ring_mapping *mapping;
	int err;

	if (!ring->header)
		return 0;

	mapping = kzalloc(sizeof(*mapping), GFP_KERNEL_ACCOUNT);
	if (!mapping)
		return -ENOMEM;
	mapping->memory = ring->header;
	/* The first page is the device's. */
	err = rdma_user_mmap_entry_insert_range(context, &mapping->entry, ring_size(ring), 1,
						U32_MAX);
	if (err) {
		kfree(mapping);
		return err;
	}

	ring->mapping = &mapping->entry;
	info->offset = rdma_user_mmap_get_offset(ring->mapping);
	info->size = ring_size(ring);
	info->entries = ring->entries;
	info->stride = ring->stride;
	return 0;
}

int xroce_ring_mmap(struct ib_ucontext *context, struct vm_area_struct *vma)
{
	struct rdma_user_mmap_entry *entry = rdma_user_mmap_entry_get(context, vma);
	size_t offset;
	void *memory;
	int err = 0;

	if (!entry)
		return -EINVAL;

	/* The mapping holds the pages themselves, so it outlives the ring and the module. */
	memory = container_of(entry, struct ring_mapping, entry)->memory;
	vm_flags_set(vma, VM_DONTEXPAND);
	for (offset = 0; !err && offset < entry->npages * PAGE_SIZE; offset += PAGE_SIZE)
		err = vm_insert_page(vma, vma->vm_start + offset, vmalloc_to_page(memory + offset));
	rdma_user_mmap_entry_put(entry);
	return err;
}

void xroce_ring_mmap_free(struct rdma_user_mmap_entry *entry)
{
	struct ring_mapping *mapping = container_of(entry, struct ring_mapping, entry);

	vfree(mapping->memory);
	kfree(mapping);
}

void xroce_ring_set_flag(struct xroce_ring *ring, u32 flag, bool on)
{
	if (!ring->header)
		return;
	WRITE_ONCE(ring->flags, on ? ring->flags | flag : ring->flags & ~flag);
	/* Whoever sees that a CQ has failed must also see its last CQEs. */
	smp_store_release(&ring->header->flags, ring->flags);
}

static void set_wake(struct xroce_ring *ring, u32 wake)
{
	ring->wake = wake;
	WRITE_ONCE(ring->header->wake, wake);
}

bool xroce_ring_ready_or_sleep(struct xroce_ring *ring, u32 index)
{
	if (!xroce_ring_ready(ring, index)) {
		if (ring->wake == XROCE_WAKE_ALWAYS)
			return false;
		set_wake(ring, XROCE_WAKE_ALWAYS);
		/* Pairs with the barrier in xroce_ring_wants_doorbell(), or the provider's. */
		smp_mb();
		if (!xroce_ring_ready(ring, index))
			return false;
	}
	if (ring->wake != XROCE_WAKE_NEVER)
		set_wake(ring, XROCE_WAKE_NEVER);
	return true;
}

void xroce_ring_discard(struct xroce_ring *ring)
{
	if (!ring->header)
		return;
	set_wake(ring, XROCE_WAKE_NEVER);
	ring->index = READ_ONCE(ring->header->producer);
	WRITE_ONCE(ring->header->consumer, ring->index);
	atomic_set(&ring->retired, ring->index);
}

void *xroce_ring_reserve(struct xroce_ring *ring)
{
	u32 producer = ring->header->producer;

	lockdep_assert_held(&ring->post_lock);
	if (producer - atomic_read_acquire(&ring->retired) >= ring->depth)
		return NULL;
	return xroce_ring_entry(ring, producer);
}

void xroce_ring_commit(struct xroce_ring *ring)
{
	lockdep_assert_held(&ring->post_lock);
	/* Pairs with xroce_ring_ready(). */
	smp_store_release(&ring->header->producer, ring->header->producer + 1);
}

bool xroce_ring_wants_doorbell(const struct xroce_ring *ring)
{
	/* Pairs with the barrier in xroce_ring_ready_or_sleep(). */
	smp_mb();
	return READ_ONCE(ring->header->wake);
}
