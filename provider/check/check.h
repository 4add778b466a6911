/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The checker behind `xroce check`. It replaces a context's verbs with its own, which call those of
 * the provider in turn. docs/design.md describes it, and model.h has its structures.
 */
#ifndef XROCE_PROVIDER_CHECK_CHECK_H
#define XROCE_PROVIDER_CHECK_CHECK_H

#include "../private.h"

/* Does nothing unless the process runs under `xroce check`. Returns 0 or an errno. */
int xroce_check_context(struct verbs_context *verbs);

#endif
