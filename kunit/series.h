/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Long series of runs, which are thinned out to be quick, or split to keep to KUnit's timeout. */
#ifndef XROCE_KUNIT_SERIES_H
#define XROCE_KUNIT_SERIES_H

#include <kunit/test.h>

/* The step through a series: 1 leaves none out. */
extern unsigned int xroce_sim_stride;

struct sim_series {
	u32 done;
	u32 end;
};

/* For a generator of parameters, and for its case. @runs is the whole series, or 0 to end it. */
const void *xroce_sim_next_series(const void *previous, char *name, u32 runs);
struct sim_series xroce_sim_series(const struct kunit *test, u32 runs);

#endif
