/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Prints one object for `xroce status`. */
#ifndef XROCE_TOOLS_LINES_H
#define XROCE_TOOLS_LINES_H

#include "census.h"

/* Prints the object's line at @depth, and further lines one level deeper. A ! marks a problem. */
void print_record(const struct census *census, const struct record *record, int depth);

/* Prints the words that would inject the rule again, and how often it has hit. */
void print_rule(const char *device, const struct record *rule);

#endif
