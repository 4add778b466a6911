// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <sys/mman.h>

#include "ring.h"

int xroce_ring_map(struct xroce_ring *ring, struct ibv_context *context,
		   const struct xroce_ring_info *info)
{
	void *memory;

	if (!info->entries)
		return 0;
	memory = mmap(NULL, info->size, PROT_READ | PROT_WRITE, MAP_SHARED, context->cmd_fd,
		      info->offset);
	if (memory == MAP_FAILED)
		return errno;

	ring->header = memory;
	ring->size = info->size;
	ring->entries = info->entries;
	ring->stride = info->stride;
	pthread_spin_init(&ring->lock, PTHREAD_PROCESS_PRIVATE);
	return 0;
}

void xroce_ring_unmap(struct xroce_ring *ring)
{
	if (!ring->header)
		return;
	munmap(ring->header, ring->size);
	pthread_spin_destroy(&ring->lock);
}
