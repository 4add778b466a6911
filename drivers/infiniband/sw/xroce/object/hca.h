/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The HCA is the part of a device that its objects share. It knows nothing of the network. */
#ifndef XROCE_OBJECT_HCA_H
#define XROCE_OBJECT_HCA_H

#include <linux/hashtable.h>

#include "compat.h"
#include "object/counter.h"
#include "object/event.h"
#include "object/limits.h"
#include "object/report.h"
#include "object/restrack.h"
#include "object/table.h"

struct xroce_counters {
	u64 port[XROCE_MAX_PORTS][XROCE_NUM_COUNTERS];
};

struct xroce_hca {
	const char *name;
	struct xroce_limits limits;
	struct xroce_table qps;
	struct xroce_table srqs;
	struct xroce_table mrs;
	struct xroce_table ahs;
	atomic_t num_pds;
	atomic_t num_cqs;
	atomic_t reorder_bytes;		/* see transport/reorder.h */
	spinlock_t macroflow_lock;	/* guards the table of transport/macroflow.c */
	DECLARE_HASHTABLE(macroflows, 6);
	struct xroce_registry registry;
	struct xroce_event_queue events;
	xroce_observer_fn observer;	/* may be NULL; READ_ONCE() */
	int failed;			/* set by `xroce inject`; READ_ONCE() */
	struct xroce_counters __percpu *counters;
	u32 mtu[XROCE_MAX_PORTS];	/* each port's, in payload bytes; READ_ONCE() */
};

static inline struct xroce_hca *xroce_source_hca(const struct xroce_event_source *source)
{
	return container_of(source->queue, struct xroce_hca, events);
}

/* @hca must be zeroed, and needs xroce_hca_cleanup() even if this fails. */
int xroce_hca_init(struct xroce_hca *hca, const char *name, const struct xroce_limits *limits);
void xroce_hca_cleanup(struct xroce_hca *hca);

static inline void xroce_count(struct xroce_hca *hca, u32 port, enum xroce_counter counter, u32 n)
{
	this_cpu_add(hca->counters->port[port - 1][counter], n);
}

u64 xroce_counter_read(const struct xroce_hca *hca, u32 port, enum xroce_counter counter);

#endif
