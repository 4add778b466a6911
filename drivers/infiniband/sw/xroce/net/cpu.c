// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/vmalloc.h>

#include "net/cpu.h"

struct cpu_slot {
	local_lock_t lock;
	const struct task_struct *owner;	/* the task that holds @lock */
	struct xroce_cpu_context *context;	/* too large for alloc_percpu() */
};

static DEFINE_PER_CPU(struct cpu_slot, slots) = { .lock = INIT_LOCAL_LOCK(lock) };

int __init xroce_cpus_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct cpu_slot *slot = per_cpu_ptr(&slots, cpu);

		slot->context = vzalloc_node(sizeof(*slot->context), cpu_to_node(cpu));
		if (!slot->context) {
			xroce_cpus_exit();
			return -ENOMEM;
		}
	}
	return 0;
}

void xroce_cpus_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct xroce_cpu_context *context = per_cpu_ptr(&slots, cpu)->context;

		if (context)
			xroce_tx_pool_cleanup(&context->pool);
		vfree(context);
	}
}

bool xroce_cpu_lock(void)
{
	if (__this_cpu_read(slots.owner) == current)
		return false;
	local_lock_nested_bh(&slots.lock);
	__this_cpu_write(slots.owner, current);
	return true;
}

void xroce_cpu_unlock(void)
{
	__this_cpu_write(slots.owner, NULL);
	local_unlock_nested_bh(&slots.lock);
}

struct xroce_cpu_context *xroce_cpu_context(void)
{
	DEBUG_NET_WARN_ON_ONCE(__this_cpu_read(slots.owner) != current);
	return __this_cpu_read(slots.context);
}
