// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "object/hca.h"

int xroce_hca_init(struct xroce_hca *hca, const char *name, const struct xroce_limits *limits)
{
	hca->name = name;
	spin_lock_init(&hca->macroflow_lock);
	hca->limits = *limits;
	mutex_init(&hca->registry.lock);
	xa_init_flags(&hca->registry.entries, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	xroce_event_queue_init(&hca->events);
	xroce_table_init(&hca->qps, limits->max_qp);
	xroce_table_init(&hca->srqs, limits->max_srq);
	xroce_table_init(&hca->mrs, limits->max_mr);
	xroce_table_init(&hca->ahs, limits->max_ah);
	hca->counters = alloc_percpu(struct xroce_counters);
	return hca->counters ? 0 : -ENOMEM;
}

void xroce_hca_cleanup(struct xroce_hca *hca)
{
	struct xroce_restrack *restrack;
	unsigned long index;

	xroce_event_queue_flush(&hca->events);
	free_percpu(hca->counters);
	xroce_table_cleanup(&hca->ahs);
	xroce_table_cleanup(&hca->mrs);
	xroce_table_cleanup(&hca->srqs);
	xroce_table_cleanup(&hca->qps);
	/*
	 * The core leaks an XRC domain if it has had no memory for a handle to one of its targets.
	 */
	xa_for_each(&hca->registry.entries, index, restrack)
		WARN_ON(restrack->kind != XROCE_RES_XRCD);
	xa_destroy(&hca->registry.entries);
}

u64 xroce_counter_read(const struct xroce_hca *hca, u32 port, enum xroce_counter counter)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(hca->counters, cpu)->port[port - 1][counter]);
	return sum;
}
