/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the user does not want to hear of. A mistake in it ends the program with a message. */
#ifndef XROCE_TOOLS_CHECK_SUPPRESS_H
#define XROCE_TOOLS_CHECK_SUPPRESS_H

#include <stdbool.h>

#include "stack.h"

/* @names is a list with commas between. */
void ignore_names(const char *names);
void read_suppressions(const char *path);

/* Leaves a kind out, or no longer, apart from what the user has asked for. */
void excuse(enum finding_kind kind, bool excused);
bool is_suppressed(enum finding_kind kind, const struct stack *stacks, size_t count);

#endif
