/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A seeded mix of every operation, and the model that it must meet: each request
 * completes once and in order, each byte arrives once and before its completion,
 * and each atomic runs once. If the link may fail, all after an error must be flushed.
 */
#ifndef XROCE_KUNIT_WORKLOAD_H
#define XROCE_KUNIT_WORKLOAD_H

#include "link.h"
#include "series.h"

/* Runs @count requests from a to b, and on RC as many the other way at the same time. */
void xroce_sim_workload(struct sim_link *link, u64 seed, int count);

#endif
