/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The kernel's own routine, which it does not build for User-Mode Linux. */
#include "../crypto/crc32-pclmul_asm.S"
