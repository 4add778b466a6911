// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/random.h>

#include "object/table.h"
#include "wire/header.h"

#define NUMBERS	XA_LIMIT(XROCE_FIRST_NUMBER, XROCE_MULTICAST_QPN - 1)

void xroce_table_init(struct xroce_table *table, u32 limit)
{
	table->limit = limit;
	/* Address handles are made and destroyed with interrupts off. */
	xa_init_flags(&table->xa, XA_FLAGS_ALLOC | XA_FLAGS_LOCK_IRQ | XA_FLAGS_ACCOUNT);
	/*
	 * Start at random, so that a restarted host does not reuse the numbers that peers remember.
	 */
	table->next = get_random_u32_inclusive(XROCE_FIRST_NUMBER, XROCE_24_BITS / 2);
}

void xroce_table_cleanup(struct xroce_table *table)
{
	WARN_ON(table->count);
	xa_destroy(&table->xa);
}

static int table_add(struct xroce_table *table, void *object, u32 *number, bool pick, gfp_t gfp)
{
	unsigned long flags;
	int err;

	xa_lock_irqsave(&table->xa, flags);
	/* Count first: the xarray drops its lock to allocate. */
	if (table->count++ >= table->limit)
		err = -EDQUOT;
	else if (pick)
		err = __xa_alloc_cyclic(&table->xa, number, object, NUMBERS, &table->next, gfp);
	else
		err = __xa_insert(&table->xa, *number, object, gfp);
	if (err < 0)
		table->count--;
	xa_unlock_irqrestore(&table->xa, flags);
	return min(err, 0);
}

int xroce_table_add(struct xroce_table *table, void *object, u32 *number, gfp_t gfp)
{
	return table_add(table, object, number, true, gfp);
}

int xroce_table_add_at(struct xroce_table *table, void *object, u32 number)
{
	return table_add(table, object, &number, false, GFP_KERNEL);
}

void xroce_table_remove(struct xroce_table *table, u32 number)
{
	unsigned long flags;

	xa_lock_irqsave(&table->xa, flags);
	__xa_erase(&table->xa, number);
	table->count--;
	xa_unlock_irqrestore(&table->xa, flags);
}
