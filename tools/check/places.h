/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The findings of all runs, one for each place. A place is a kind of finding with the two innermost
 * frames of its first call, since the innermost is often a helper that everything posts through.
 */
#ifndef XROCE_TOOLS_CHECK_PLACES_H
#define XROCE_TOOLS_CHECK_PLACES_H

#include <stdbool.h>

#include "catalog.h"
#include "stack.h"

struct place {
	char *key;
	const struct kind *kind;
	char *text;
	char *object;
	struct stack stacks[CHECK_MAX_CALLS];
	size_t num_stacks;
	pid_t pid;
	char *program;
	uint32_t seed;
	bool ignored;
	bool printed;
	bool without_failure;	/* it also comes when --fail-each fails no call */
	const uint64_t *count;
};

extern struct place places[CHECK_MAX_PLACES];
extern size_t num_places;

/* Prints the finding, unless it is known, ignored or tentative. The process must be waiting. */
struct check_answer add_finding(struct check_run *run, pid_t pid,
				const struct check_finding *finding);
/* Prints the tentative findings that have not been withdrawn. */
void settle_findings(const struct check_run *run);

#endif
