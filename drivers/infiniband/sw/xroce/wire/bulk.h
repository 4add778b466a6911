/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The two loops that touch every byte of a payload: the copy and the CRC. Whether the kernel's or
 * the driver's version is faster depends on the CPU, the kernel and above all on emulation, so both
 * are timed when the module is loaded.
 */
#ifndef XROCE_WIRE_BULK_H
#define XROCE_WIRE_BULK_H

#include <linux/types.h>

void xroce_bulk_init(void);

/* These do what memcpy() and crc32_le() do, with the faster version. */
void xroce_copy(void *to, const void *from, u32 len);
u32 xroce_crc32(u32 crc, const void *data, u32 len);

/*
 * These are the driver's versions. With this copy, another CPU that sees a byte also sees all that
 * was written before it. memcpy() may go backwards, or let its stores be reordered.
 */
void xroce_copy_in_order(void *to, const void *from, u32 len);
u32 xroce_crc32_fold(u32 crc, const void *data, u32 len);

#endif
