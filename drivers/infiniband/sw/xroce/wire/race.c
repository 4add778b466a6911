// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>
#include <linux/string.h>
#include <linux/timekeeping.h>

#include "wire/race.h"

#define TRIALS	8
/* One call may take less time than the clock resolves. */
#define CALLS	16

/* The best of several trials counts, since an interrupt can spoil any single one. */
static int __init find_fastest(const struct xroce_race *race)
{
	u32 *buffer = kzalloc(2 * XROCE_TRIAL_LEN, GFP_KERNEL);
	u64 best = U64_MAX, time;
	int i, call, fastest = 0;

	if (!buffer)
		return -ENOMEM;
	for (i = 0; i < race->count * TRIALS; i++) {
		*race->choice = i % race->count;
		time = ktime_get_ns();
		for (call = 0; call < CALLS; call++)
			race->trial(buffer);
		time = ktime_get_ns() - time;
		if (time < best) {
			best = time;
			fastest = *race->choice;
		}
	}
	kfree(buffer);
	return fastest;
}

int __init xroce_race_run(const struct xroce_race *race)
{
	int choice = *race->name ? match_string(race->names, race->count, *race->name) :
				   find_fastest(race);

	if (choice == -EINVAL)
		pr_err("this kernel has no %s routine \"%s\"\n", race->job, *race->name);
	if (choice < 0)
		return choice;
	*race->choice = choice;
	*race->name = *race->name ?: (char *)race->names[choice];
	return 0;
}
