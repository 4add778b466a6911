/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What each CPU needs to make and to read packets. Used with bottom halves off. */
#ifndef XROCE_NET_SCRATCH_H
#define XROCE_NET_SCRATCH_H

#include "transport/batch.h"

struct xroce_scratch {
	struct xroce_stock stock;
	struct xroce_batch batch;
	u8 received[XROCE_MAX_FRAMED_LEN];
};

int xroce_scratch_init(void);
void xroce_scratch_exit(void);
struct xroce_scratch *xroce_scratch(void);

#endif
