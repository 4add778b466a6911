// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <time.h>

#include "doorbell.h"

#define PLAIN_POSTS	2	/* a burst begins after so many */
#define MAX_HELD	32
#define SHORT_MESSAGE	4096
#define MIN_BAN		16	/* in posts */
#define MAX_BAN		65536

/* It names its QP as the kernel does, because another thread may destroy that. */
static __thread struct burst {
	int fd;
	uint32_t handle;
	uint32_t posts;		/* short ones in a row */
	uint32_t held;
	uint64_t held_since;
	uint32_t ban;		/* so many more posts are not held */
	uint32_t last_ban;
} burst;

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

/* Returns how long the first post has waited. */
static uint64_t stop_holding(struct burst *own)
{
	uint64_t waited = now() - own->held_since;

	/* A thread that sleeps, computes or watches memory after a burst is better off without. */
	if (own->held + 1 < MAX_HELD && waited >= XROCE_WATCH_NS / 2) {
		own->ban = 4 * own->last_ban + MIN_BAN;
		own->last_ban = own->ban < MAX_BAN / 4 ? own->ban : MAX_BAN / 4;
	} else {
		own->last_ban = 3 * own->last_ban / 4;
	}
	own->held = 0;
	return waited;
}

static void end_burst(struct burst *own)
{
	own->posts = 0;
	/* After a whole watch the kernel needs no call, and the QP may be long gone. */
	if (own->held && stop_holding(own) < XROCE_WATCH_NS)
		xroce_doorbell(own->fd, own->handle);
}

/* A program may also post and exit. */
__attribute__((destructor)) void xroce_end_burst(void)
{
	end_burst(&burst);
}

static bool is_short(const struct xroce_send_wqe *wqe)
{
	const struct xroce_sge *sge = (const struct xroce_sge *)(wqe + 1);

	return wqe->flags & XROCE_SEND_INLINE || !wqe->count ||
	       (wqe->count == 1 && sge->length <= SHORT_MESSAGE);
}

/* Returns true if this post is part of a burst. */
static bool count_post(struct burst *own, const struct ibv_qp *qp, bool one_short)
{
	if (own->handle != qp->handle || own->fd != qp->context->cmd_fd) {
		end_burst(own);
		own->fd = qp->context->cmd_fd;
		own->handle = qp->handle;
	}
	if (!one_short)
		own->posts = 0;
	else if (own->posts < PLAIN_POSTS)
		own->posts++;
	else if (own->ban)
		own->ban--;
	else
		return true;
	return false;
}

static uint32_t read_wake(const struct xroce_ring *ring)
{
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	return xroce_acquire(&ring->header->wake);
}

void xroce_publish_sends(struct xroce_qp *qp, uint32_t end)
{
	struct xroce_ring *ring = &qp->sq;
	uint32_t wake, count = end - ring->header->producer;
	bool in_burst, one_short = count == 1 && is_short(xroce_ring_entry(ring, end - 1));
	struct burst *own = &burst;

	xroce_release(&ring->header->producer, end);
	pthread_spin_unlock(&ring->lock);
	if (!count)
		return;

	in_burst = count_post(own, &qp->verbs.qp, one_short);
	wake = read_wake(ring);
	if (in_burst && wake == XROCE_WAKE_WATCHING && own->held + 1 < MAX_HELD) {
		if (!own->held++)
			own->held_since = now();
		return;
	}
	if (own->held)
		stop_holding(own);
	if (wake == XROCE_WAKE_NEVER)
		return;
	if (in_burst)
		xroce_release(&ring->header->watch, 1);
	xroce_doorbell(own->fd, own->handle);
}

void xroce_announce_recvs(struct xroce_qp *qp)
{
	if (read_wake(&qp->rq))
		xroce_doorbell(qp->verbs.qp.context->cmd_fd, qp->verbs.qp.handle);
}
