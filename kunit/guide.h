/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Chooses scripts. If the driver is built with XROCE_FUZZ=y, it keeps those that reach new
 * branches, and makes the next ones from them. Otherwise each is random.
 */
#ifndef XROCE_KUNIT_GUIDE_H
#define XROCE_KUNIT_GUIDE_H

#include "script.h"

int xroce_guide_init(u64 seed);
void xroce_guide_exit(void);

/* The first function makes a script, which must be run before the second is called. */
void xroce_guide_begin(struct sim_script *script);
void xroce_guide_end(const struct sim_script *script);

u32 xroce_guide_edges(void);
u32 xroce_guide_kept(void);

#endif
