/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A site is a call stack from which the program calls a verb. Sites are never freed. */
#ifndef XROCE_PROVIDER_CHECK_SITE_H
#define XROCE_PROVIDER_CHECK_SITE_H

#include "process.h"

/* A site is new for this many calls. The checker is at its most awkward and thorough then. */
#define NEW_SITE_CALLS	8

struct site {
	uint64_t calls;
	uint64_t hold;		/* see schedule.c */
	bool retries_posts;	/* it has met a full send queue, and has dealt with that */
	uint32_t id;		/* see victim.c */
	uint32_t depth;
	uint64_t frames[CHECK_MAX_FRAMES];
};

/* Returns the site of the verb that is running, and counts the call. Needs the lock. */
struct site *current_site(void);

static inline bool site_is_new(const struct site *site)
{
	return site->calls <= NEW_SITE_CALLS;
}

#endif
