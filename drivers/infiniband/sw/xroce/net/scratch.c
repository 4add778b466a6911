// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/vmalloc.h>

#include "net/scratch.h"

/* It is more than the per-CPU allocator gives. */
static DEFINE_PER_CPU(struct xroce_scratch *, scratches);

int __init xroce_scratch_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		per_cpu(scratches, cpu) = vzalloc_node(sizeof(struct xroce_scratch),
						       cpu_to_node(cpu));
		if (!per_cpu(scratches, cpu)) {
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
		struct xroce_scratch *scratch = per_cpu(scratches, cpu);

		if (scratch)
			xroce_stock_cleanup(&scratch->stock);
		vfree(scratch);
	}
}

struct xroce_scratch *xroce_scratch(void)
{
	lockdep_assert_in_softirq();
	return __this_cpu_read(scratches);
}
