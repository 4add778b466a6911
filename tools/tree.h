/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Arranges a device's objects under their owners, or their XRC domains. */
#ifndef XROCE_TOOLS_TREE_H
#define XROCE_TOOLS_TREE_H

#include "census.h"

void print_tree(const struct census *census);

#endif
