/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The two loops that touch every byte of a payload. Which form of each is faster
 * depends on the CPU, on the kernel and above all on emulation, so they are timed.
 */
#ifndef XROCE_WIRE_BULK_H
#define XROCE_WIRE_BULK_H

#include <linux/types.h>

void xroce_bulk_init(void);

/* These do what memcpy() and crc32_le() do. */
void xroce_copy(void *to, const void *from, u32 len);
u32 xroce_crc32(u32 crc, const void *data, u32 len);

/*
 * And so do these, the driver's own forms. With this copy, another CPU that sees a byte also sees
 * all that was written before it. memcpy() may go backwards, or let its stores be reordered.
 */
void xroce_copy_in_order(void *to, const void *from, u32 len);
u32 xroce_crc32_fold(u32 crc, const void *data, u32 len);

#endif
