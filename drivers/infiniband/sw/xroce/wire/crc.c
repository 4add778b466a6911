// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <crypto/hash.h>
#include <linux/crc32.h>
#include <linux/moduleparam.h>

#include "compat.h"
#include "wire/crc.h"
#include "wire/race.h"

#define FOLD_WORDS	5
#define FOLD_MIN_LEN	64

enum { CRC_LIBRARY, CRC_FOLD, CRC_CRYPTO, NUM_CRCS };

static int choice __read_mostly;
static struct crypto_shash *shash __read_mostly;
static char *name;
module_param_named(crc, name, charp, 0444);
MODULE_PARM_DESC(crc, "Who computes the ICRC: library, fold or crypto (default: the fastest)");

/*
 * x^300 + x^155 + x^117 + x^89 + 1 is a multiple of the CRC's polynomial (Russell,
 * "Chorba: A novel CRC32 implementation", 2024). So clearing a bit and flipping
 * those that come 145, 183, 211 and 300 bits later leaves the CRC as it is. That
 * clears all but the last five words without a table.
 */
u32 xroce_crc32_fold(u32 crc, const void *data, u32 len)
{
	u64 flip0 = crc, flip1 = 0, flip2 = 0, flip3 = 0, flip4 = 0;
	const void *last = data + round_down(len, 8) - FOLD_WORDS * 8;
	__le64 rest[FOLD_WORDS];

	if (len < FOLD_MIN_LEN)
		return crc32_le(crc, data, len);

	for (; data < last; data += 8) {
		u64 word = get_unaligned_le64(data) ^ flip0;

		flip0 = flip1;
		flip1 = flip2 ^ word << 17 ^ word << 55;
		flip2 = flip3 ^ word >> 47 ^ word >> 9 ^ word << 19;
		flip3 = flip4 ^ word >> 45 ^ word << 44;
		flip4 = word >> 20;
	}
	rest[0] = cpu_to_le64(get_unaligned_le64(data) ^ flip0);
	rest[1] = cpu_to_le64(get_unaligned_le64(data + 8) ^ flip1);
	rest[2] = cpu_to_le64(get_unaligned_le64(data + 16) ^ flip2);
	rest[3] = cpu_to_le64(get_unaligned_le64(data + 24) ^ flip3);
	rest[4] = cpu_to_le64(get_unaligned_le64(data + 32) ^ flip4);
	crc = crc32_le(0, (const u8 *)rest, sizeof(rest));
	return len % 8 ? crc32_le(crc, data + sizeof(rest), len % 8) : crc;
}

/* Before Linux 6.14, only the crypto API uses the CPU's carry-less multiplication. */
static noinline_for_stack u32 crc32_crypto(u32 crc, const void *data, u32 len)
{
	SHASH_DESC_ON_STACK(desc, shash);

	desc->tfm = shash;
	crypto_shash_import(desc, &crc);
	crypto_shash_update(desc, data, len);
	crypto_shash_export(desc, &crc);
	return crc;
}

u32 xroce_crc32(u32 crc, const void *data, u32 len)
{
	if (len < FOLD_MIN_LEN || choice == CRC_LIBRARY)
		return crc32_le(crc, data, len);
	if (IS_ENABLED(CONFIG_CRYPTO_HASH) && choice == CRC_CRYPTO)
		return crc32_crypto(crc, data, len);
	return xroce_crc32_fold(crc, data, len);
}

static void __init trial(u32 *buffer)
{
	*buffer = xroce_crc32(0, buffer, XROCE_TRIAL_LEN);
}

int __init xroce_crc_init(void)
{
	static const char * const names[] = {
		[CRC_LIBRARY] = "library", [CRC_FOLD] = "fold", [CRC_CRYPTO] = "crypto",
	};
	struct xroce_race race = { "CRC", names, NUM_CRCS, &name, &choice, trial };
	int err;

	if (IS_ENABLED(CONFIG_CRYPTO_HASH))
		shash = crypto_alloc_shash("crc32", 0, 0);
	if (IS_ERR_OR_NULL(shash))
		race.count = CRC_CRYPTO;
	err = xroce_race_run(&race);
	if (err || choice != CRC_CRYPTO)
		xroce_crc_exit();
	return err;
}

void xroce_crc_exit(void)
{
	if (IS_ENABLED(CONFIG_CRYPTO_HASH) && !IS_ERR_OR_NULL(shash))
		crypto_free_shash(shash);
	shash = NULL;
}
