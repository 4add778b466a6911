/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Runs the program with one of its control calls failing, and judges the process that made it. */
#ifndef XROCE_TOOLS_CHECK_FAIL_EACH_H
#define XROCE_TOOLS_CHECK_FAIL_EACH_H

#include "supervise.h"

/* Both return the status of their first run. @seconds may be 0, for the default. */
int fail_each(struct check_run *run, char **command, double seconds);
int fail_one(struct check_run *run, char **command, double seconds, uint32_t id);

#endif
