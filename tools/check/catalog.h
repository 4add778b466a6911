/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The kinds of finding. Users' suppression files and scripts rely on the names. */
#ifndef XROCE_TOOLS_CHECK_CATALOG_H
#define XROCE_TOOLS_CHECK_CATALOG_H

#include "../../provider/check/protocol.h"

extern const struct kind {
	const char *name;
	const char *mend;
} catalog[NUM_FINDING_KINDS];

#endif
