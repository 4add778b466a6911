/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Fast registration work requests (FRWR). A kernel user may call ib_map_mr_sg() at any time, even
 * while the MR still serves its last key. So the pages wait in a page list until an IB_WR_REG_MR
 * registers them.
 */
#ifndef XROCE_OBJECT_FRWR_H
#define XROCE_OBJECT_FRWR_H

#include <uapi/rdma/xroce-abi.h>

#include "object/mr.h"

/* The MR's owner maps the pages before it posts the WQE, so the list needs no lock. */
struct xroce_page_list {
	struct xroce_memory memory;	/* has the blocks that are registered */
	u32 capacity;
	u32 count;
	u32 offset;
	u8 shift;
	void *blocks[];
};

/* Returns memory for an MR, or an ERR_PTR(). */
struct xroce_memory *xroce_frwr_memory(u32 capacity);
/* Returns NULL for any other kind of memory. */
struct xroce_page_list *xroce_page_list_of(struct xroce_memory *memory);

int xroce_frwr_map(struct ib_mr *ibmr, struct scatterlist *sg, int count, unsigned int *offset);

/* @bind->mr_key is the MR's new key. An error, as in object/mr.h, changes nothing. */
int xroce_frwr_register(const struct xroce_accessor *who, const struct xroce_bind *bind);

#endif
