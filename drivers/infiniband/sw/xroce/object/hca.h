/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the objects of one device share, without any knowledge of the network. */
#ifndef XROCE_OBJECT_HCA_H
#define XROCE_OBJECT_HCA_H

#include <linux/percpu.h>
#include <linux/xarray.h>

#include "object/counter.h"
#include "object/event.h"
#include "object/identity.h"
#include "object/limits.h"
#include "object/report.h"

/*
 * Finds objects by a 24-bit number. Readers use RCU, so whatever is published
 * here is freed only after a grace period. The xarray's lock guards the rest.
 */
struct xroce_table {
	struct xarray xa;
	u32 next;
	u32 count;
};

/* Numbers below this are given out only by xroce_table_add_at(). */
#define XROCE_FIRST_NUMBER	16

struct xroce_counters {
	u64 port[XROCE_MAX_PORTS][XROCE_NUM_COUNTERS];
};

struct xroce_hca {
	const char *name;
	struct xroce_table qps;
	struct xroce_table srqs;
	struct xroce_table mrs;
	struct xroce_table ahs;
	atomic_t num_pds;
	atomic_t num_cqs;
	struct xroce_registry registry;
	struct xroce_event_queue events;
	xroce_observer_fn observer;	/* may be NULL; READ_ONCE() */
	int failed;			/* by `xroce inject`; READ_ONCE() */
	struct xroce_counters __percpu *counters;
	u32 mtu[XROCE_MAX_PORTS];	/* in payload bytes; READ_ONCE() */
};

static inline struct xroce_hca *xroce_source_hca(const struct xroce_event_source *source)
{
	return container_of(source->queue, struct xroce_hca, events);
}

int xroce_hca_init(struct xroce_hca *hca, const char *name);
void xroce_hca_cleanup(struct xroce_hca *hca);

/* Picks the next free number, so that a number is reused as late as possible. */
int xroce_table_add(struct xroce_table *table, void *object, u32 *number, gfp_t gfp);
/* Returns -EBUSY if the number is taken. May sleep. */
int xroce_table_add_at(struct xroce_table *table, void *object, u32 number);
void xroce_table_remove(struct xroce_table *table, u32 number);

static inline void *xroce_table_find(struct xroce_table *table, u32 number)
{
	RCU_LOCKDEP_WARN(!rcu_read_lock_held(), "xroce: lookup outside RCU");
	return xa_load(&table->xa, number);
}

static inline void xroce_count(struct xroce_hca *hca, u32 port, enum xroce_counter counter, u32 n)
{
	this_cpu_add(hca->counters->port[port - 1][counter], n);
}

u64 xroce_counter_read(const struct xroce_hca *hca, u32 port, enum xroce_counter counter);

#endif
