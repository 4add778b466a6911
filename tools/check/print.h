/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Writes findings for people, to standard error, and as JSON, to standard output. */
#ifndef XROCE_TOOLS_CHECK_PRINT_H
#define XROCE_TOOLS_CHECK_PRINT_H

#include "calls.h"

struct outcome {
	uint32_t seed;
	int status;	/* the program's, as a shell gives it */
};

/* Returns FILE:LINE, or else MODULE+OFFSET. The caller frees it. */
char *position_of(const struct frame *frame);
void print_finding(const struct place *place);
/* Says how a process has mishandled its failed @call, after at most @seconds. */
void print_reaction(const struct call *call, double seconds);
void print_summary(const struct check_run *run, const struct outcome *outcomes, size_t num_runs);
void print_json(const struct check_run *run, const struct outcome *outcomes, size_t num_runs);

#endif
