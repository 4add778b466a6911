/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The CRC of a payload. */
#ifndef XROCE_WIRE_CRC_H
#define XROCE_WIRE_CRC_H

#include <linux/types.h>

int xroce_crc_init(void);
void xroce_crc_exit(void);

/* Does what crc32_le() does, with the fastest of that, the crypto API and the next function. */
u32 xroce_crc32(u32 crc, const void *data, u32 len);

/* This needs no table and no special instruction, at both of which an emulator is slow. */
u32 xroce_crc32_fold(u32 crc, const void *data, u32 len);

#endif
