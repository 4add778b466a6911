/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A ring of WQEs or CQEs, with one producer and one consumer, either of which may be a process.
 * Nothing in the shared memory is trusted: the geometry and the index of the driver's own end are
 * kept here. Callers serialise each end.
 */
#ifndef XROCE_OBJECT_RING_H
#define XROCE_OBJECT_RING_H

#include <rdma/ib_verbs.h>
#include <uapi/rdma/xroce-abi.h>

struct xroce_ring {
	struct xroce_ring_header *header;
	u32 entries;		/* a power of two */
	u32 depth;		/* how many of them may be in use */
	u32 stride;
	u32 index;		/* the driver's end: consumer of WQEs, or producer of CQEs */
	u32 flags;
	u32 wake;		/* the value that the driver last wrote to @header->wake */
	spinlock_t post_lock;	/* guards a kernel user's end */
	atomic_t retired;	/* counts a kernel user's WQEs whose CQEs have been polled */
	u64 user_handle;	/* names this work queue in a process's CQEs */
	struct rdma_user_mmap_entry *mapping;
	/* The new ring of a resize, between its two steps; xchg(). */
	struct xroce_ring *spare;
};

int xroce_ring_init(struct xroce_ring *ring, u32 depth, u32 stride);
/* This is safe for a zeroed ring. Pages that a process has mapped stay until it unmaps them. */
void xroce_ring_cleanup(struct xroce_ring *ring);

/* These allocate and free the new ring of a resize. Freeing NULL does nothing. */
struct xroce_ring *xroce_ring_alloc(u32 depth, u32 stride);
void xroce_ring_free(struct xroce_ring *ring);

/*
 * Copies the entries to @spare, and swaps the two rings' memory. The caller holds the lock of the
 * driver's end. @producer says which end that is. Returns -EINVAL if the entries do not fit.
 */
int xroce_ring_move(struct xroce_ring *ring, struct xroce_ring *spare, bool producer);

/* Lets a process map the ring, and fills in @info. Does nothing for a zeroed ring. */
int xroce_ring_share(struct xroce_ring *ring, struct ib_ucontext *context,
		     struct xroce_ring_info *info);
int xroce_ring_mmap(struct ib_ucontext *context, struct vm_area_struct *vma);
void xroce_ring_mmap_free(struct rdma_user_mmap_entry *entry);

static inline void *xroce_ring_entry(const struct xroce_ring *ring, u32 index)
{
	return (void *)(ring->header + 1) + (size_t)(index & (ring->entries - 1)) * ring->stride;
}

void xroce_ring_set_flag(struct xroce_ring *ring, u32 flag, bool on);

/* The next functions are for the driver's end of a work queue. */

/* Returns the number of entries from @index on, or 0 if the producer's index is impossible. */
static inline u32 xroce_ring_ready(const struct xroce_ring *ring, u32 index)
{
	/* Pairs with the producer's release, which follows its writes to the entry. */
	u32 ready = smp_load_acquire(&ring->header->producer) - index;

	return ready <= ring->entries ? ready : 0;
}

/* Whether there is an entry at @index. If not, the producer is asked for a doorbell. */
bool xroce_ring_ready_or_sleep(struct xroce_ring *ring, u32 index);

static inline void xroce_ring_release(struct xroce_ring *ring)
{
	/* The entry must have been read before the producer may reuse it. */
	smp_store_release(&ring->header->consumer, ++ring->index);
}

/* Drops every entry, for a reset of the QP. */
void xroce_ring_discard(struct xroce_ring *ring);

/* The next functions are for a kernel user's end of a work queue, and need @post_lock. */

/* Returns the next free slot, or NULL. A WQE keeps its slot until its CQE has been polled. */
void *xroce_ring_reserve(struct xroce_ring *ring);
void xroce_ring_commit(struct xroce_ring *ring);
bool xroce_ring_wants_doorbell(const struct xroce_ring *ring);

#endif
