// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/kasan-checks.h>
#include <linux/moduleparam.h>

#include "compat.h"
#include "wire/copy.h"
#include "wire/race.h"

enum { COPY_MEMCPY, COPY_WORDS, NUM_COPIES };

static int choice __read_mostly;
static char *name;
module_param_named(copy, name, charp, 0444);
MODULE_PARM_DESC(copy, "How payloads are copied for sending: memcpy or words (default: the faster)");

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

/* memcpy() can be the slower one, because an emulator runs its string instruction byte by byte. */
void xroce_copy(void *to, const void *from, u32 len)
{
	if (choice == COPY_WORDS)
		xroce_copy_in_order(to, from, len);
	else
		memcpy(to, from, len);
}

static void __init trial(u32 *buffer)
{
	xroce_copy(buffer, (void *)buffer + XROCE_TRIAL_LEN, XROCE_TRIAL_LEN);
}

int __init xroce_copy_init(void)
{
	static const char * const names[] = { [COPY_MEMCPY] = "memcpy", [COPY_WORDS] = "words" };
	struct xroce_race race = { "copy", names, NUM_COPIES, &name, &choice, trial };

	return xroce_race_run(&race);
}
