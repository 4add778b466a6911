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
	ring->depth = ring->header->depth;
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

void xroce_ring_publish(struct xroce_ring *ring, uint32_t end, const struct ibv_qp *qp)
{
	struct xroce_ring_header *header = ring->header;
	bool any = end != header->producer;

	xroce_release(&header->producer, end);
	pthread_spin_unlock(&ring->lock);
	if (!any || !qp)
		return;
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	if (xroce_acquire(&header->wake))
		xroce_doorbell(qp->context, qp->qp_num);
}

static void swap_memory(struct xroce_ring *ring, struct xroce_ring *spare)
{
	struct xroce_ring_header *header = ring->header;
	size_t size = ring->size;

	ring->header = spare->header;
	ring->size = spare->size;
	ring->entries = spare->entries;
	ring->depth = spare->depth;
	spare->header = header;
	spare->size = size;
}

int xroce_ring_resize(struct xroce_ring *ring, struct ibv_context *context,
		      struct xroce_command command, pthread_spinlock_t *other)
{
	struct xroce_resize req = { .step = XROCE_RESIZE_PREPARE };
	struct xroce_resize_resp resp;
	struct xroce_ring spare = {};
	int err;

	command.driver_in = (struct xroce_buffer)BUFFER(req);
	command.driver_out = (struct xroce_buffer)BUFFER(resp);
	err = xroce_execute(context, &command) ?: xroce_ring_map(&spare, context, &resp.ring);
	if (err)
		return err;

	req.step = XROCE_RESIZE_COMMIT;
	pthread_spin_lock(&ring->lock);
	if (other)
		pthread_spin_lock(other);
	err = xroce_execute(context, &command);
	if (!err)
		swap_memory(ring, &spare);
	if (other)
		pthread_spin_unlock(other);
	pthread_spin_unlock(&ring->lock);
	xroce_ring_unmap(&spare);
	return err;
}
