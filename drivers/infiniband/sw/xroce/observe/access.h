/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tells `xroce check` what would become of an access to memory, without making it. */
#ifndef XROCE_OBSERVE_ACCESS_H
#define XROCE_OBSERVE_ACCESS_H

#include "object/mr.h"

/*
 * Fills in the zeroed @verdict. The region's pages are compared with those that @mm has now, or if
 * that is NULL, with those of the process that registered it. Sleeps.
 */
void xroce_try_access(const struct xroce_accessor *who, const struct xroce_access *access,
		      struct mm_struct *mm, struct xroce_verdict *verdict);

#endif
