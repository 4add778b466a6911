/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A seeded mix of every operation, and the model that it must meet: each request
 * completes once and in order, each byte arrives, and each atomic runs once.
 */
#ifndef XROCE_KUNIT_WORKLOAD_H
#define XROCE_KUNIT_WORKLOAD_H

#include "link.h"

/* Runs @count requests from a to b, and on RC as many the other way at the same time. */
void xroce_sim_workload(struct sim_link *link, u64 seed, int count);

/* The step through a long series of runs: 1 leaves none out. */
extern unsigned int xroce_sim_stride;

#endif
