/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The first step of resizing a CQ or an SRQ: getting the new ring. */
#ifndef XROCE_VERBS_RESIZE_H
#define XROCE_VERBS_RESIZE_H

#include "object/ring.h"

/*
 * Returns the ring for the caller to move to and then free, or an error, or NULL
 * if a process has only been told where to map it.
 */
struct xroce_ring *xroce_resize_begin(struct xroce_ring *ring, u32 entries, struct ib_udata *udata);

#endif
