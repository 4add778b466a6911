/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The checker behind `xroce check`. It replaces a context's verbs with its own, which call those of
 * the provider in turn. docs/design.md describes it, and model.h has its structures.
 */
#ifndef XROCE_PROVIDER_CHECK_CHECK_H
#define XROCE_PROVIDER_CHECK_CHECK_H

#include "../objects.h"

/* Does nothing unless the process runs under `xroce check`. Returns 0 or an errno. */
int xroce_check_context(struct xroce_context *context);

/* The others are only for a context that is checked. They keep errno. */

/* The program is calling a control verb. Returns the errno with which that is to fail, or 0. */
int xroce_check_call(enum xroce_verb verb);
/* The program's call has failed for a limit of the device, which need be no mistake. */
__attribute__((format(printf, 1, 2))) void xroce_check_limit(const char *format, ...);
/* A copy to or from device memory has failed. */
void xroce_check_dm_copy(const struct ibv_dm *dm, const struct xroce_dm_copy *copy, int err);

#endif
