/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Chooses among several routines for one job when the module is loaded. Which is the fastest
 * depends on the CPU, the kernel and above all on emulation.
 */
#ifndef XROCE_WIRE_RACE_H
#define XROCE_WIRE_RACE_H

#include <linux/types.h>

/* With a multiple of 4 KiB, the CPU would take a copy's loads for aliases of its stores. */
#define XROCE_TRIAL_LEN	2560

struct xroce_race {
	const char *job;
	const char * const *names;
	int count;
	char **name;	/* a module parameter, which shows the choice and may make it */
	int *choice;
	void (*trial)(u32 *buffer);	/* uses *@choice on two halves of XROCE_TRIAL_LEN bytes */
};

int xroce_race_run(const struct xroce_race *race);

#endif
