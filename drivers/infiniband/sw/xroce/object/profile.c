// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/ctype.h>

#include "object/mr.h"
#include "object/profile.h"
#include "wire/opcode.h"

#define DEFAULT(name, type, least, value, most)	.name = (value),
#define SETTING(name, type, least, value, most) \
	{ #name, offsetof(struct xroce_profile, name), XROCE_SETTING_##type, least, most },

const struct xroce_profile xroce_default_profile = { .name = "xroce", XROCE_SETTINGS(DEFAULT) };
const struct xroce_setting xroce_settings[] = { XROCE_SETTINGS(SETTING) {} };

static bool name_ok(const struct xroce_profile *profile)
{
	size_t i, len = strnlen(profile->name, sizeof(profile->name));
	const char *name = profile->name;

	for (i = 0; i < len; i++)
		if (!isascii(name[i]) || !(isalnum(name[i]) || strchr("_-.+", name[i])))
			return false;
	return len && len < sizeof(profile->name);
}

static bool is_allowed(const struct xroce_setting *setting, u64 value)
{
	if (setting->type == XROCE_SETTING_MASK)
		return !(setting->least & ~value) && !(value & ~setting->most);
	return value >= setting->least && value <= setting->most;
}

int xroce_profile_check(const struct xroce_profile *profile, struct netlink_ext_ack *extack)
{
	const struct xroce_setting *setting;

	if (!name_ok(profile)) {
		NL_SET_ERR_MSG(extack, "a profile's name is 1 to 31 letters, digits or _-.+ signs");
		return -EINVAL;
	}
	for (setting = xroce_settings; setting->name; setting++) {
		if (is_allowed(setting, xroce_setting_of(profile, setting)))
			continue;
		NL_SET_ERR_MSG_FMT(extack, "%s is from %llu to %llu", setting->name, setting->least,
				   setting->most);
		return -EINVAL;
	}
	return 0;
}

u32 xroce_missing_traits(const struct xroce_profile *profile)
{
	return (profile->atomic_cap ? 0 : XROCE_ATOMIC) | (profile->flush ? XROCE_FLUSH : 0) |
	       (profile->atomic_write ? XROCE_ATOMIC_WRITE : 0);
}

int xroce_missing_rights(const struct xroce_profile *profile)
{
	return (profile->atomic_cap ? 0 : IB_ACCESS_REMOTE_ATOMIC) |
	       (profile->flush ? XROCE_FLUSH_RIGHTS : 0);
}
