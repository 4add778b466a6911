/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How `xroce status` words one object. */
#ifndef XROCE_TOOLS_LINES_H
#define XROCE_TOOLS_LINES_H

#include "census.h"

/* Its line at @depth, and one level deeper, any further ones. Those with a ! name a trouble. */
void print_record(const struct census *census, const struct record *record, int depth);

/* The words that would inject it again, and how far it has come. */
void print_rule(const char *device, const struct record *rule);

#endif
