// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/crc32.h>
#include <linux/kasan-checks.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "compat.h"
#include "wire/bulk.h"

#define FOLD_WORDS	5
#define FOLD_MIN_LEN	64
#define TRIALS		16
#define TRIAL_LEN	SZ_4K

static bool own_copy __read_mostly;
static bool own_crc __read_mostly;

static __always_inline void copy_word(u64 *to, const u64 *from, int i)
{
	/* Pairs with a program's acquire, when it polls on the memory. */
	smp_store_release(&to[i], get_unaligned(from + i));
}

/* Copies 4, 2 or 1 of @len bytes with one aligned store. Returns how many. */
static __always_inline u32 copy_short(void *to, const void *from, u32 len)
{
	/* This orders the store after all earlier ones, as the release in copy_word() does. */
	smp_wmb();
	if (len >= sizeof(u32) && IS_ALIGNED((uintptr_t)to, sizeof(u32))) {
		WRITE_ONCE(*(u32 *)to, get_unaligned((const u32 *)from));
		return sizeof(u32);
	}
	if (len >= sizeof(u16) && IS_ALIGNED((uintptr_t)to, sizeof(u16))) {
		WRITE_ONCE(*(u16 *)to, get_unaligned((const u16 *)from));
		return sizeof(u16);
	}
	WRITE_ONCE(*(u8 *)to, *(const u8 *)from);
	return sizeof(u8);
}

/* The caller has KASAN check the whole range once, which is far faster than word by word. */
static __no_sanitize_address void copy_in_order(void *to, const void *from, u32 len)
{
	u32 step;

	for (; len && !IS_ALIGNED((uintptr_t)to, 8); len -= step, to += step, from += step)
		step = copy_short(to, from, len);
	for (; len >= 64; len -= 64, to += 64, from += 64) {
		copy_word(to, from, 0);
		copy_word(to, from, 1);
		copy_word(to, from, 2);
		copy_word(to, from, 3);
		copy_word(to, from, 4);
		copy_word(to, from, 5);
		copy_word(to, from, 6);
		copy_word(to, from, 7);
	}
	for (; len >= 8; len -= 8, to += 8, from += 8)
		copy_word(to, from, 0);
	for (; len; len -= step, to += step, from += step)
		step = copy_short(to, from, len);
}

void xroce_copy_in_order(void *to, const void *from, u32 len)
{
	kasan_check_read(from, len);
	kasan_check_write(to, len);
	copy_in_order(to, from, len);
}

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

/* memcpy() can be the slower one, because an emulator runs its string instruction byte by byte. */
void xroce_copy(void *to, const void *from, u32 len)
{
	if (own_copy)
		xroce_copy_in_order(to, from, len);
	else
		memcpy(to, from, len);
}

u32 xroce_crc32(u32 crc, const void *data, u32 len)
{
	return own_crc ? xroce_crc32_fold(crc, data, len) : crc32_le(crc, data, len);
}

static void __init try_copy(u32 *buffer)
{
	xroce_copy(buffer, (void *)buffer + TRIAL_LEN, TRIAL_LEN);
}

static void __init try_crc(u32 *buffer)
{
	*buffer = xroce_crc32(0, buffer, TRIAL_LEN);
}

/* Compares the best of several trials, since an interrupt can spoil any single one. */
static void __init choose(bool *own, void (*trial)(u32 *buffer), u32 *buffer)
{
	u64 best[2] = { U64_MAX, U64_MAX }, start;
	int i;

	for (i = 0; i < 2 * TRIALS; i++) {
		*own = i % 2;
		start = ktime_get_ns();
		trial(buffer);
		best[*own] = min(best[*own], ktime_get_ns() - start);
	}
	*own = best[true] < best[false];
}

void __init xroce_bulk_init(void)
{
	u32 *buffer = kzalloc(2 * TRIAL_LEN, GFP_KERNEL);

	if (!buffer)
		return;
	choose(&own_copy, try_copy, buffer);
	choose(&own_crc, try_crc, buffer);
	kfree(buffer);
}
