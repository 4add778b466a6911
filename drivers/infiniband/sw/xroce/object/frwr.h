/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Fast registration. A kernel user maps memory at any time, even while the
 * region still serves its last key, so the list waits apart until a work request registers it.
 */
#ifndef XROCE_OBJECT_FRWR_H
#define XROCE_OBJECT_FRWR_H

#include <uapi/rdma/xroce-abi.h>

#include "object/mr.h"

/* Its owner orders the mapping before the request, so it needs no lock. */
struct xroce_page_list {
	u32 capacity;
	u32 count;
	u32 offset;
	u8 shift;
	void *blocks[];
};

/* Gives a zeroed region both of its lists. The caller kvfree()s them, also after a failure. */
int xroce_frwr_init(struct xroce_mr *mr, u32 capacity);

int xroce_frwr_map(struct ib_mr *ibmr, struct scatterlist *sg, int count, unsigned int *offset);

/* @bind has the region's new key in @mr_key. Returns 0, or -EACCES with nothing changed. */
int xroce_frwr_register(const struct xroce_accessor *who, const struct xroce_bind *bind);

#endif
