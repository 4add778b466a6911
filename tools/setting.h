/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The settings of a profile, to and from text. @where begins the message for a wrong one. */
#ifndef XROCE_TOOLS_SETTING_H
#define XROCE_TOOLS_SETTING_H

#include <stdint.h>
#include <rdma/xroce-profile.h>

#include "text.h"

struct setting {
	const char *name;
	size_t offset;
	enum xroce_setting_type type;
	uint64_t least;
	uint64_t most;
};

/* It ends with an entry that has no name. */
extern const struct setting settings[];
extern const struct xroce_profile default_profile;

static inline __u64 *value_of(const struct xroce_profile *profile, const struct setting *setting)
{
	return (__u64 *)((char *)profile + setting->offset);
}

/* Returns NULL if there is none of that name. */
const struct setting *find_setting(const char *name);
const char *list_settings(void);

uint64_t parse_whole(const char *text, const char *where);
/* The value may be out of the setting's range. */
uint64_t parse_setting(const struct setting *setting, const char *text, const char *where);
/* Returns the nearest value that is in its range. */
uint64_t nearest_allowed(const struct setting *setting, uint64_t value);
/* Returns one word, which parse_setting() reads. */
const char *format_setting(const struct setting *setting, uint64_t value);

#endif
