/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The first step of resizing a CQ or an SRQ: getting the new ring. */
#ifndef XROCE_VERBS_RESIZE_H
#define XROCE_VERBS_RESIZE_H

#include "object/ring.h"

/*
 * Returns the new ring, which the caller moves the entries to and then frees, or an error. Returns
 * NULL in the PREPARE step, in which a process is only told where to map the ring.
 */
struct xroce_ring *xroce_resize_begin(struct xroce_ring *ring, u32 entries, struct ib_udata *udata);

#endif
