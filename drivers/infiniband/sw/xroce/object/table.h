/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Finds objects by a 24-bit number. Readers use RCU, so free an object only after a grace period.
 */
#ifndef XROCE_OBJECT_TABLE_H
#define XROCE_OBJECT_TABLE_H

#include <linux/xarray.h>

/* Numbers below this are given out only by xroce_table_add_at(). */
#define XROCE_FIRST_NUMBER	16

/* The xarray's lock guards the fields that change. */
struct xroce_table {
	struct xarray xa;
	u32 next;
	u32 count;
	u32 limit;
};

void xroce_table_init(struct xroce_table *table, u32 limit);
void xroce_table_cleanup(struct xroce_table *table);

/*
 * Picks the next free number, so that a number is reused as late as possible. Returns -EDQUOT if
 * the table is at its limit, as does the next function.
 */
int xroce_table_add(struct xroce_table *table, void *object, u32 *number, gfp_t gfp);
/* Returns -EBUSY if the number is taken. May sleep. */
int xroce_table_add_at(struct xroce_table *table, void *object, u32 number);
void xroce_table_remove(struct xroce_table *table, u32 number);

static inline void *xroce_table_find(struct xroce_table *table, u32 number)
{
	RCU_LOCKDEP_WARN(!rcu_read_lock_any_held(), "xroce: lookup outside RCU");
	return xa_load(&table->xa, number);
}

#endif
