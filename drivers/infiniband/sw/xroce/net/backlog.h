/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Back-pressure from the interface. A QP's backlog is those of its packets that have yet to leave
 * this host. When it reaches a limit, the QP waits until half of it has gone. As with the kernel's
 * byte queue limits, the limit is the least that keeps the interface busy.
 *
 * An unbound UDP socket owns the packets, and does the counting. It can outlive the QP and the
 * module, so neither has to wait for a packet.
 *
 * All but the first two functions need the QP's lock, bottom halves off and RCU.
 */
#ifndef XROCE_NET_BACKLOG_H
#define XROCE_NET_BACKLOG_H

#include <linux/netdevice.h>
#include <linux/wait.h>

#include "transport/qp.h"

struct xroce_backlog {
	struct socket *owner;
	struct wait_queue_entry wait;
	u32 limit;		/* in packets */
	u64 full_since;		/* 0 unless the QP is waiting */

	/* A migration leaves @stranded bytes in the old port's queue, which may be stuck. */
	u32 migrations;
	u32 stranded;

	u64 dequeued;		/* the qdisc's count of packets, at the last look */
};

/* @wake is called, in any context, when a QP that waits may go on. It must unlink its entry. */
int xroce_backlog_init(struct xroce_backlog *backlog, wait_queue_func_t wake);
void xroce_backlog_cleanup(struct xroce_backlog *backlog);

/* Returns how many packets @qp may send now. If none, the QP will be woken. */
u32 xroce_backlog_room(struct xroce_backlog *backlog, const struct xroce_qp *qp, u64 now);

/* Whether @qp's packets are only waiting for their turn, in a queue of @netdev that is moving. */
bool xroce_backlog_is_moving(struct xroce_backlog *backlog, const struct xroce_qp *qp,
			     struct net_device *netdev);

#endif
