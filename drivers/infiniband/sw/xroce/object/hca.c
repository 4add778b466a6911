// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "object/hca.h"
#include "wire/header.h"

#define NUMBERS	XA_LIMIT(XROCE_FIRST_NUMBER, XROCE_MULTICAST_QPN - 1)

int xroce_hca_init(struct xroce_hca *hca, const char *name)
{
	/* Address handles are made and destroyed with interrupts off. */
	gfp_t flags = XA_FLAGS_ALLOC | XA_FLAGS_LOCK_IRQ;

	hca->name = name;
	mutex_init(&hca->registry.lock);
	xa_init_flags(&hca->registry.identities, XA_FLAGS_ALLOC1);
	xa_init_flags(&hca->qps.xa, flags);
	xa_init_flags(&hca->srqs.xa, flags);
	xa_init_flags(&hca->mrs.xa, flags);
	xa_init_flags(&hca->ahs.xa, flags);
	xroce_event_queue_init(&hca->events);
	hca->counters = alloc_percpu(struct xroce_counters);
	return hca->counters ? 0 : -ENOMEM;
}

static void table_cleanup(struct xroce_table *table)
{
	WARN_ON(table->count);
	xa_destroy(&table->xa);
}

void xroce_hca_cleanup(struct xroce_hca *hca)
{
	xroce_event_queue_flush(&hca->events);
	free_percpu(hca->counters);
	table_cleanup(&hca->ahs);
	table_cleanup(&hca->mrs);
	table_cleanup(&hca->srqs);
	table_cleanup(&hca->qps);
	WARN_ON(!xa_empty(&hca->registry.identities));
	xa_destroy(&hca->registry.identities);
}

static int table_add(struct xroce_table *table, void *object, u32 *number, bool pick, gfp_t gfp)
{
	unsigned long flags;
	int err;

	xa_lock_irqsave(&table->xa, flags);
	/* Count first: the xarray drops its lock to allocate. */
	if (table->count++ >= XROCE_MAX_OBJECTS)
		err = -ENOMEM;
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

u64 xroce_counter_read(const struct xroce_hca *hca, u32 port, enum xroce_counter counter)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(hca->counters, cpu)->port[port - 1][counter]);
	return sum;
}
