/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A backup only ever helps: under the same outages, a workload that completes without one completes
 * with one. And each request ends within a few times as long as its retries take.
 */
#ifndef XROCE_KUNIT_OUTAGE_H
#define XROCE_KUNIT_OUTAGE_H

#include <kunit/test.h>

/* Runs one seeded schedule of outages twice. Returns true if only the backup has survived it. */
bool xroce_sim_compare_outages(struct kunit *test, u64 seed, bool verbose);

#endif
