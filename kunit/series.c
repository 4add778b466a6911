// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/moduleparam.h>

#include "series.h"

#define SERIES	1000

unsigned int xroce_sim_stride = 1;

static int set_stride(const char *value, const struct kernel_param *param)
{
	return param_set_uint_minmax(value, param, 1, 100);
}

module_param_call(test_stride, set_stride, param_get_uint, &xroce_sim_stride, 0444);
MODULE_PARM_DESC(test_stride, "The step through the KUnit suites' long series of runs (default 1)");

/* A parameter is one more than the number of runs before it. */
const void *xroce_sim_next_series(const void *previous, char *name, u32 runs)
{
	uintptr_t done = previous ? (uintptr_t)previous - 1 + SERIES : 0;

	snprintf(name, KUNIT_PARAM_DESC_SIZE, "from %lu on", done);
	return done < runs ? (void *)(done + 1) : NULL;
}

struct sim_series xroce_sim_series(const struct kunit *test, u32 runs)
{
	u32 done = (uintptr_t)test->param_value - 1;

	return (struct sim_series){ done, min(done + SERIES, runs) };
}
