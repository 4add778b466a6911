// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/vmalloc.h>

#include "net/scratch.h"

struct scratch_slot {
	local_lock_t lock;
	const struct task_struct *owner;	/* of @lock */
	struct xroce_scratch *scratch;		/* it is more than the per-CPU allocator gives */
};

static DEFINE_PER_CPU(struct scratch_slot, slots) = { .lock = INIT_LOCAL_LOCK(lock) };

int __init xroce_scratch_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct scratch_slot *slot = per_cpu_ptr(&slots, cpu);

		slot->scratch = vzalloc_node(sizeof(*slot->scratch), cpu_to_node(cpu));
		if (!slot->scratch) {
			xroce_scratch_exit();
			return -ENOMEM;
		}
	}
	return 0;
}

void xroce_scratch_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct xroce_scratch *scratch = per_cpu_ptr(&slots, cpu)->scratch;

		if (scratch)
			xroce_tx_pool_cleanup(&scratch->pool);
		vfree(scratch);
	}
}

bool xroce_scratch_lock(void)
{
	if (__this_cpu_read(slots.owner) == current)
		return false;
	local_lock_nested_bh(&slots.lock);
	__this_cpu_write(slots.owner, current);
	return true;
}

void xroce_scratch_unlock(void)
{
	__this_cpu_write(slots.owner, NULL);
	local_unlock_nested_bh(&slots.lock);
}

struct xroce_scratch *xroce_scratch(void)
{
	DEBUG_NET_WARN_ON_ONCE(__this_cpu_read(slots.owner) != current);
	return __this_cpu_read(slots.scratch);
}
