/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The copies of a payload. */
#ifndef XROCE_WIRE_COPY_H
#define XROCE_WIRE_COPY_H

#include <linux/types.h>

int xroce_copy_init(void);

/* Does what memcpy() does, with whichever of that and the next function is faster. */
void xroce_copy(void *to, const void *from, u32 len);

/*
 * With this copy, another CPU that sees a byte also sees all that was written before it. memcpy()
 * may go backwards, or let its stores be reordered.
 */
void xroce_copy_in_order(void *to, const void *from, u32 len);

#endif
