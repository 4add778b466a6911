// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <libmnl/libmnl.h>

#include "fail.h"
#include "setting.h"
#include "system.h"

#define DEFAULT(name, type, least, value, most)	.name = (value),
#define SETTING(name, type, least, value, most) \
	{ #name, offsetof(struct xroce_profile, name), XROCE_SETTING_##type, least, most },
#define NAME(name, ...)				#name,

const struct xroce_profile default_profile = { .name = "xroce", XROCE_SETTINGS(DEFAULT) };
const struct setting settings[] = { XROCE_SETTINGS(SETTING) {} };

static const char * const atomics[] = { "none", "hca", "glob" };
static const char * const roundings[] = {
	[XROCE_ROUND_POWER_OF_TWO] = "power-of-two", [XROCE_ROUND_EXACT] = "exact",
	[XROCE_ROUND_MLX5] = "mlx5", [XROCE_ROUND_IRDMA] = "irdma",
};

const struct setting *find_setting(const char *name)
{
	for (const struct setting *setting = settings; setting->name; setting++)
		if (same_word(name, setting->name))
			return setting;
	return NULL;
}

const char *list_settings(void)
{
	static const char * const names[] = { "like", "name", XROCE_SETTINGS(NAME) };

	return list_words(names, MNL_ARRAY_SIZE(names));
}

uint64_t parse_whole(const char *text, const char *where)
{
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!isdigit((unsigned char)*text) || *end || errno)
		args_fail("%s'%s' is not a whole number, such as 4096 or 0x1000", where, text);
	return value;
}

/* ibv_devinfo has it as "ATOMIC_HCA (1)". */
static uint64_t parse_atomic(const char *text, const char *where)
{
	const char *word = text + (strncasecmp(text, "ATOMIC_", 7) ? 0 : 7);

	return choose(format("%.*s", (int)strcspn(word, BLANKS "("), word), atomics,
		      MNL_ARRAY_SIZE(atomics), where, "atomic_cap");
}

static uint64_t parse_feature(const char *text, const char *where)
{
	static const char * const answers[] = { "yes", "no", "an errno" };

	if (toupper((unsigned char)*text) == 'E')
		return parse_errno(text, where);
	return choose(text, answers, MNL_ARRAY_SIZE(answers), where, "value") ? EOPNOTSUPP : 0;
}

uint64_t parse_setting(const struct setting *setting, const char *text, const char *where)
{
	switch (setting->type) {
	case XROCE_SETTING_ATOMIC:
		return parse_atomic(text, where);
	case XROCE_SETTING_ROUNDING:
		return choose(text, roundings, MNL_ARRAY_SIZE(roundings), where, "rounding");
	case XROCE_SETTING_SPEED:
		return same_word(text, "interface") ? 0 : parse_speed(text, where);
	case XROCE_SETTING_ERRNO:
		return parse_errno(text, where);
	case XROCE_SETTING_FEATURE:
		return parse_feature(text, where);
	default:
		return parse_whole(text, where);
	}
}

uint64_t nearest_allowed(const struct setting *setting, uint64_t value)
{
	if (setting->type == XROCE_SETTING_MASK)
		return (value & setting->most) | setting->least;
	return value < setting->least ? setting->least : value > setting->most ? setting->most :
										 value;
}

const char *format_setting(const struct setting *setting, uint64_t value)
{
	switch (setting->type) {
	case XROCE_SETTING_ATOMIC:
		return atomics[nearest_allowed(setting, value)];
	case XROCE_SETTING_ROUNDING:
		return roundings[nearest_allowed(setting, value)];
	case XROCE_SETTING_SPEED:
		return value ? format("%ggbit", value / 1e3) : "interface";
	case XROCE_SETTING_ERRNO:
		return errno_name(value);
	case XROCE_SETTING_FEATURE:
		return !value ? "yes" : value == EOPNOTSUPP ? "no" : errno_name(value);
	default:
		return setting->type == XROCE_SETTING_MASK || value >= 1 << 30 ?
		       format("%#" PRIx64, value) : format("%" PRIu64, value);
	}
}
