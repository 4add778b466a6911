// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Unwinding takes far longer than a post. So a shortcut remembers where on the stack each return
 * address of a site was. If the stack pointer is the same again, and they are all still there, so
 * is the site.
 */
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#include "site.h"

#define SETS	64
#define WAYS	16

struct shortcut {
	const uintptr_t *stack;
	struct site *site;
	uint32_t slots[CHECK_MAX_FRAMES];	/* indexes into @stack */
};

struct walk {
	struct site site;
	struct shortcut shortcut;
	const uintptr_t *floor;		/* the end of the frame that was seen last */
	bool complete;			/* each return address has been found on the stack */
};

static struct set {
	struct shortcut ways[WAYS];
	unsigned int next;
} sets[SETS];

static void *sites;

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return memcmp(a->frames, b->frames, sizeof(a->frames));
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *arg)
{
	const uintptr_t *end = (const uintptr_t *)_Unwind_GetCFA(context), *slot = end - 1;
	uintptr_t address = _Unwind_GetIP(context);
	struct walk *walk = arg;

	if (end <= walk->shortcut.stack)
		return _URC_NO_REASON;
	if (!address)
		return _URC_END_OF_STACK;

	/* A frame that is out of line lies on another stack, such as that of a signal handler. */
	walk->complete &= end > walk->floor && end - walk->floor < 1 << 16;
	while (walk->complete && *slot != address)
		walk->complete = --slot >= walk->floor;
	walk->floor = end;
	walk->shortcut.slots[walk->site.depth] = slot - walk->shortcut.stack;
	walk->site.frames[walk->site.depth++] = address;
	return walk->site.depth < CHECK_MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static struct site *unwind(struct set *set, const uintptr_t *stack)
{
	struct walk walk = { .shortcut.stack = stack, .floor = stack, .complete = true };
	struct site *site;

	_Unwind_Backtrace(add_frame, &walk);
	site = tree_find(&sites, &walk.site, compare_sites);
	if (!site) {
		site = allocate(sizeof(*site));
		*site = walk.site;
		tree_add(&sites, site, compare_sites);
	}
	walk.shortcut.site = site;
	if (walk.complete)
		set->ways[set->next++ % WAYS] = walk.shortcut;
	return site;
}

static bool leads_here(const struct shortcut *shortcut, const uintptr_t *stack)
{
	if (shortcut->stack != stack)
		return false;
	for (uint32_t i = 0; i < shortcut->site->depth; i++)
		if (stack[shortcut->slots[i]] != shortcut->site->frames[i])
			return false;
	return true;
}

struct site *current_site(void)
{
	const uintptr_t *stack = __builtin_frame_address(0);
	struct set *set = &sets[((uintptr_t)stack ^ (uintptr_t)stack >> 19) / 16 % SETS];
	struct site *site = NULL;

	for (int way = 0; way < WAYS && !site; way++)
		if (leads_here(&set->ways[way], stack))
			site = set->ways[way].site;
	site = site ?: unwind(set, stack);
	site->calls++;
	return site;
}
