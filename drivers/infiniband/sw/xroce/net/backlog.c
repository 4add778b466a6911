// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/sch_generic.h>
#include <net/sock.h>

#include "net/backlog.h"

#define MIN_LIMIT	4U
#define MAX_LIMIT	1024U
/* Half of the backlog should leave in this time. Twice that is below CoDel's target. */
#define DRAIN_TIME	(2 * NSEC_PER_MSEC)
/* A socket is charged for a packet's skb too. */
#define SKB_OVERHEAD	SKB_TRUESIZE(NET_SKB_PAD + XROCE_MAX_OUTER_LEN)

int xroce_backlog_init(struct xroce_backlog *backlog, wait_queue_func_t wake)
{
	backlog->limit = XROCE_BATCH;
	init_waitqueue_func_entry(&backlog->wait, wake);
	INIT_LIST_HEAD(&backlog->wait.entry);
	/* The socket only counts, so its namespace and its family do not matter. */
	return sock_create_kern(&init_net, AF_INET, SOCK_DGRAM, IPPROTO_UDP, &backlog->owner);
}

void xroce_backlog_cleanup(struct xroce_backlog *backlog)
{
	finish_wait(sk_sleep(backlog->owner->sk), &backlog->wait);
	sock_release(backlog->owner);
}

static u32 queued_bytes(struct xroce_backlog *backlog, const struct xroce_qp *qp)
{
	u32 bytes = sk_wmem_alloc_get(backlog->owner->sk);

	if (unlikely(backlog->migrations != qp->apm.count)) {
		backlog->migrations = qp->apm.count;
		backlog->stranded = bytes;
	}
	backlog->stranded = min(backlog->stranded, bytes);
	return bytes - backlog->stranded;
}

/* Returns false if the backlog has fallen below half of @bytes in the meantime. */
static bool await_half(struct xroce_backlog *backlog, u32 bytes)
{
	struct sock *sk = backlog->owner->sk;
	struct wait_queue_head *queue = sk_sleep(sk);

	/* A socket wakes its writers below half of its send buffer. */
	WRITE_ONCE(sk->sk_sndbuf, bytes + 2 * backlog->stranded);
	scoped_guard(spinlock_irqsave, &queue->lock)
		if (list_empty(&backlog->wait.entry))
			__add_wait_queue(queue, &backlog->wait);
	/* Pairs with the barrier before the socket looks for sleepers. */
	smp_mb();
	return !sock_writeable(sk);
}

static void adapt_limit(struct xroce_backlog *backlog, bool starved, u64 waited)
{
	if (starved)
		backlog->limit = min(2 * backlog->limit, MAX_LIMIT);
	else if (waited > DRAIN_TIME)
		backlog->limit = max(backlog->limit * 3 / 4, MIN_LIMIT);
}

u32 xroce_backlog_room(struct xroce_backlog *backlog, const struct xroce_qp *qp, u64 now)
{
	u32 packet = max_t(u32, qp->mtu, SZ_1K) + SKB_OVERHEAD;
	u32 queued = queued_bytes(backlog, qp);

	if (unlikely(backlog->full_since || queued >= backlog->limit * packet)) {
		backlog->full_since = backlog->full_since ?: now;
		if (queued >= backlog->limit * packet / 2 &&
		    await_half(backlog, backlog->limit * packet))
			return 0;
		queued = queued_bytes(backlog, qp);
		adapt_limit(backlog, !queued, now - min(now, backlog->full_since));
		backlog->full_since = 0;
	}
	return clamp_t(s32, backlog->limit - queued / packet, 1, XROCE_BATCH);
}

bool xroce_backlog_is_moving(struct xroce_backlog *backlog, const struct xroce_qp *qp,
			     struct net_device *netdev)
{
	struct gnet_stats_basic_sync sum;
	u64 before = backlog->dequeued;
	bool empty = true;
	unsigned int i;

	if (!queued_bytes(backlog, qp) && !qp->pause.refused_since)
		return false;
	gnet_stats_basic_sync_init(&sum);
	for (i = 0; i < netdev->real_num_tx_queues; i++) {
		__auto_type qdisc = rcu_dereference_bh(netdev_get_tx_queue(netdev, i)->qdisc);

		gnet_stats_add_basic(&sum, qdisc->cpu_bstats, &qdisc->bstats, false);
		empty &= qdisc_is_empty(qdisc);
	}
	backlog->dequeued = u64_stats_read(&sum.packets);
	return !empty && backlog->dequeued != before;
}
