/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Finds objects by a 24-bit number. Readers use RCU, so free an object only after a grace period.
 */
#ifndef XROCE_OBJECT_TABLE_H
#define XROCE_OBJECT_TABLE_H

#include <linux/percpu.h>
#include <linux/xarray.h>

#include "compat.h"

/* Numbers below this are given out only by xroce_table_add_at(). */
#define XROCE_FIRST_NUMBER	16

#define XROCE_CACHED_LOOKUPS		8

/* A cached lookup. It is valid until any object is removed from the table. */
struct xroce_lookup {
	void *object;
	unsigned long removals;
	u32 number;
};

struct xroce_lookup_cache {
	local_lock_t lock;
	struct xroce_lookup lookup[XROCE_CACHED_LOOKUPS];
};

/* The xarray's lock guards the fields that change. */
struct xroce_table {
	struct xarray xa;
	u32 next;
	u32 count;
	u32 limit;
	unsigned long removals;
	struct xroce_lookup_cache __percpu *cache;	/* used only in bottom halves */
};

int xroce_table_init(struct xroce_table *table, u32 limit);
void xroce_table_cleanup(struct xroce_table *table);

/* Picks the next free number, so that a number is reused as late as possible. */
int xroce_table_add(struct xroce_table *table, void *object, u32 *number, gfp_t gfp);
/* Returns -EBUSY if the number is taken. May sleep. */
int xroce_table_add_at(struct xroce_table *table, void *object, u32 number);
void xroce_table_remove(struct xroce_table *table, u32 number);

static inline void *xroce_table_find(struct xroce_table *table, u32 number)
{
	/* Pairs with xroce_table_remove(). */
	unsigned long removals = smp_load_acquire(&table->removals);
	struct xroce_lookup *lookup;
	void *object;

	RCU_LOCKDEP_WARN(!rcu_read_lock_any_held(), "xroce: lookup outside RCU");
	if (!in_softirq() || in_hardirq())
		return xa_load(&table->xa, number);

	local_lock_nested_bh(&table->cache->lock);
	lookup = &this_cpu_ptr(table->cache)->lookup[number % XROCE_CACHED_LOOKUPS];
	if (!lookup->object || lookup->number != number || lookup->removals != removals)
		*lookup = (struct xroce_lookup){ xa_load(&table->xa, number), removals, number };
	object = lookup->object;
	local_unlock_nested_bh(&table->cache->lock);
	return object;
}

#endif
