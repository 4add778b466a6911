/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The per-CPU context: the buffers in which a run builds and reads packets. */
#ifndef XROCE_NET_CPU_H
#define XROCE_NET_CPU_H

#include "transport/batch.h"

struct xroce_cpu_context {
	struct xroce_tx_pool pool;
	struct xroce_batch batch;
	u8 received[XROCE_MAX_FRAMED_LEN];
	u64 resched_since;	/* when the receive softirq first saw need_resched(), or 0 */
};

int xroce_cpus_init(void);
void xroce_cpus_exit(void);

/*
 * Locks this CPU's context and its route caches. The caller has bottom halves off, but on
 * PREEMPT_RT another task could still run here. Returns false if the caller holds the lock already,
 * and then it must not unlock.
 */
bool xroce_cpu_lock(void);
void xroce_cpu_unlock(void);
struct xroce_cpu_context *xroce_cpu_context(void);

#endif
