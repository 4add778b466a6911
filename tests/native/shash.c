// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Offers the carry-less CRC to the crypto API, where rxe and xroce find it on a real machine. */
#include <crypto/internal/hash.h>
#include <linux/crc32.h>
#include <linux/device.h>
#include <linux/module.h>

#include "fold.h"

static int start(struct shash_desc *desc)
{
	*(u32 *)shash_desc_ctx(desc) = 0;
	return 0;
}

static int update(struct shash_desc *desc, const u8 *data, unsigned int len)
{
	u32 *crc = shash_desc_ctx(desc), head = -(uintptr_t)data % BLOCK, done = 0;

	if (len >= head + MIN_LEN) {
		done = head + round_down(len - head, BLOCK);
		*crc = crc32_pclmul_le_16(data + head, done - head, crc32_le(*crc, data, head));
	}
	*crc = crc32_le(*crc, data + done, len - done);
	return 0;
}

static int finish(struct shash_desc *desc, u8 *digest)
{
	memcpy(digest, shash_desc_ctx(desc), sizeof(u32));
	return 0;
}

static struct shash_alg algorithm = {
	.init = start,
	.update = update,
	.final = finish,
	.descsize = sizeof(u32),
	.digestsize = sizeof(u32),
	.base = {
		.cra_name = "crc32",
		.cra_driver_name = "crc32-pclmul",
		.cra_priority = 200,
		.cra_blocksize = 1,
		.cra_module = THIS_MODULE,
	},
};

module_driver(algorithm, crypto_register_shash, crypto_unregister_shash);

MODULE_DESCRIPTION("The carry-less CRC for User-Mode Linux");
MODULE_LICENSE("Dual BSD/GPL");
