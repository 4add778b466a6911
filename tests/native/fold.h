/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef FOLD_H
#define FOLD_H

#include <linux/types.h>

#define BLOCK		16
#define MIN_LEN		64

/* Takes whole, aligned blocks, and at least MIN_LEN bytes. */
u32 crc32_pclmul_le_16(const u8 *data, size_t len, u32 crc);

#endif
