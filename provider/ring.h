/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The process's end of a ring that it shares with the kernel. */
#ifndef XROCE_PROVIDER_RING_H
#define XROCE_PROVIDER_RING_H

#include "command.h"

struct xroce_ring {
	struct xroce_ring_header *header;	/* NULL if the object has no such ring */
	size_t size;
	uint32_t entries;
	uint32_t depth;				/* how many of them may be in use */
	uint32_t stride;
	pthread_spinlock_t lock;		/* guards this end's index */
	uint32_t retired;	/* counts the WQEs whose CQEs have been polled; atomic */
};

/* Returns 0 or an errno. */
int xroce_ring_map(struct xroce_ring *ring, struct ibv_context *context,
		   const struct xroce_ring_info *info);
void xroce_ring_unmap(struct xroce_ring *ring);

/*
 * Hands the kernel the WQEs before @end, and unlocks the ring. If the kernel has asked for a
 * doorbell and @qp is not NULL, rings it.
 */
void xroce_ring_publish(struct xroce_ring *ring, uint32_t end, const struct ibv_qp *qp);

/*
 * Resizes with @command, which lacks only its driver data. The caller serialises resizes.
 * @other, unless it is NULL, is a further lock under which the ring is used.
 */
int xroce_ring_resize(struct xroce_ring *ring, struct ibv_context *context,
		      struct xroce_command command, pthread_spinlock_t *other);

static inline void *xroce_ring_entry(const struct xroce_ring *ring, uint32_t index)
{
	return (char *)(ring->header + 1) + (size_t)(index & (ring->entries - 1)) * ring->stride;
}

static inline uint32_t xroce_acquire(const __u32 *shared)
{
	return __atomic_load_n(shared, __ATOMIC_ACQUIRE);
}

static inline void xroce_release(__u32 *shared, uint32_t value)
{
	__atomic_store_n(shared, value, __ATOMIC_RELEASE);
}

#endif
