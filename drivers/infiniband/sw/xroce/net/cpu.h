/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What each CPU needs to make and to read packets. Used with bottom halves off, and locked. */
#ifndef XROCE_NET_CPU_H
#define XROCE_NET_CPU_H

#include "transport/batch.h"

struct xroce_cpu_context {
	struct xroce_tx_pool pool;
	struct xroce_batch batch;
	u8 received[XROCE_MAX_FRAMED_LEN];
	u64 resched_since;	/* when the receive softirq began to keep a task waiting, or 0 */
};

int xroce_cpus_init(void);
void xroce_cpus_exit(void);

/*
 * On PREEMPT_RT, another task may run on this CPU although bottom halves are off. The lock also
 * guards the CPU's routes. Returns false if the caller holds it already, and must not unlock it.
 */
bool xroce_cpu_lock(void);
void xroce_cpu_unlock(void);
struct xroce_cpu_context *xroce_cpu_context(void);

#endif
