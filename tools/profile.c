// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <libmnl/libmnl.h>

#include "args.h"
#include "commands.h"
#include "json.h"
#include "profile.h"
#include "system.h"

#define NAME_SIGNS	"_-.+"
#define SEPARATORS	BLANKS ":="

/* Bits of device_cap_flags. */
enum { HAS_AUTO_PATH_MIG = 1 << 4, HAS_SRQ_RESIZE = 1 << 13, HAS_XRC = 1 << 20 };

EMBED(connectx_5, "tools/profiles/connectx-5");
EMBED(e810, "tools/profiles/e810");
EMBED(bcm57508, "tools/profiles/bcm57508");
EMBED(minimal, "tools/profiles/minimal");

static const char * const names[] = { "connectx-5", "e810", "bcm57508", "minimal", "xroce" };
static const char * const texts[] = {
	connectx_5, e810, bcm57508, minimal, "# All that xroce has, which is the default.\n",
};

struct line {
	const char *where;
	char *name;
	char *value;
};

static struct line split(const char *text, const char *path, size_t index)
{
	char *name = format("%s", text + strspn(text, BLANKS ">"));
	char *end = name + strcspn(name, SEPARATORS), *value = end + strspn(end, SEPARATORS);

	*end = '\0';
	return (struct line){ path ? format("%s:%zu: ", path, index + 1) : "", name, value };
}

static void set_name(struct xroce_profile *profile, const char *name, size_t len)
{
	memset(profile->name, 0, sizeof(profile->name));
	for (size_t i = 0; i < len && i < sizeof(profile->name) - 1; i++)
		profile->name[i] = isalnum((unsigned char)name[i]) || strchr(NAME_SIGNS, name[i]) ?
				   name[i] : '_';
}

/* A file describes a card, which may have more than xroce can. It then gets xroce's most. */
static void apply(struct xroce_profile *profile, struct line line, bool of_card)
{
	const struct setting *setting = find_setting(line.name);
	uint64_t value, allowed;

	if (!setting && !same_word(line.name, "name"))
		args_fail("%sthere is no setting '%s'. Choose from %s.", line.where, line.name,
			  list_settings());
	if (!*line.value)
		args_fail("%s%s has no value", line.where, line.name);
	if (!setting)
		return set_name(profile, line.value, strlen(line.value));

	value = parse_setting(setting, line.value, format("%s%s: ", line.where, setting->name));
	allowed = nearest_allowed(setting, value);
	if (value < allowed || (value > allowed && !of_card))
		args_fail("%s%s is %s, but must be from %s to %s", line.where, setting->name,
			  line.value, format_setting(setting, setting->least),
			  format_setting(setting, setting->most));
	*value_of(profile, setting) = allowed;
}

/* Returns the maker's number, or 0. */
static uint64_t read_settings(struct xroce_profile *profile, char **lines, const char *path)
{
	struct xroce_profile own = *profile;
	uint64_t vendor = 0;
	bool first = true;

	for (size_t i = 0; lines[i]; i++) {
		struct line line = split(lines[i], path, i);

		if (!*lines[i])
			continue;
		if (same_word(line.name, "vendor_id")) {
			vendor = parse_whole(line.value, line.where);
		} else if (!same_word(line.name, "like")) {
			apply(profile, line, true);
		} else if (!first) {
			args_fail("%s'like' must come before the settings", line.where);
		} else {
			find_profile(profile, names[choose(line.value, names, MNL_ARRAY_SIZE(names),
							   line.where, "profile")]);
			memcpy(profile->name, own.name, sizeof(own.name));
		}
		first &= same_word(line.name, "name");
		own = *profile;
	}
	return vendor;
}

static uint64_t read_built_in(struct xroce_profile *profile, size_t index)
{
	*profile = default_profile;
	return read_settings(profile, split_lines(format("%s", texts[index])), names[index]);
}

bool find_profile(struct xroce_profile *profile, const char *name)
{
	for (size_t i = 0; i < MNL_ARRAY_SIZE(names); i++) {
		if (same_word(name, names[i])) {
			read_built_in(profile, i);
			return true;
		}
	}
	return false;
}

/* Returns the first line of that name, which has no value if there is none. */
static struct line find_line(char **lines, const char *path, const char *name, size_t *count)
{
	struct line found = { .value = NULL };

	for (size_t i = 0; lines[i]; i++) {
		if (!strcasestr(lines[i], name) || !same_word(split(lines[i], NULL, i).name, name))
			continue;
		if (!found.value)
			found = split(lines[i], path, i);
		if (!count)
			break;
		++*count;
	}
	return found;
}

/* These are in the output only if the device has them. */
static void take_extensions(struct xroce_profile *profile, char **lines)
{
	bool paging = false, implicit = false, moderation = false;
	unsigned long long size = 0;

	for (; *lines; lines++) {
		const char *dm = strstr(*lines, "available device memory:");

		paging |= !!strstr(*lines, "ODP_SUPPORT");
		implicit |= !!strstr(*lines, "ODP_SUPPORT_IMPLICIT");
		moderation |= !!strstr(*lines, "cq moderation caps");
		if (dm)
			size = strtoull(strchr(dm, ':') + 1, NULL, 10);
	}
	profile->odp = paging ? 0 : EOPNOTSUPP;
	profile->implicit_odp = implicit ? 0 : EOPNOTSUPP;
	profile->cq_moderation = moderation ? 0 : EOPNOTSUPP;
	profile->max_dm_size = nearest_allowed(find_setting("max_dm_size"), size);
}

static void take_flags(struct xroce_profile *profile, char **lines, const char *path)
{
	struct line flags = find_line(lines, path, "device_cap_flags", NULL);
	struct line width = find_line(lines, path, "active_width", NULL);
	struct line speed = find_line(lines, path, "active_speed", NULL);
	uint64_t has = parse_whole(flags.value, flags.where);
	double mbits;

	profile->xrc = has & HAS_XRC ? 0 : profile->xrc ?: EOPNOTSUPP;
	profile->resize_srq = has & HAS_SRQ_RESIZE ? 0 : profile->resize_srq ?: EINVAL;
	if (!(has & HAS_AUTO_PATH_MIG))
		profile->alt_path = profile->alt_path ?: EINVAL;
	for (; *lines; lines++)
		if (strstr(*lines, "timestamp_mask"))
			profile->timestamps = strstr(*lines, "not supported") ? EOPNOTSUPP : 0;
	mbits = width.value && speed.value ? atoi(width.value) * atof(speed.value) * 1000 : 0;
	profile->speed = mbits > 0 && mbits <= XROCE_MAX_SPEED ? mbits : 0;
}

/* What ibv_devinfo does not show comes from the built-in profile of the same maker, if any. */
static void read_devinfo(struct xroce_profile *profile, char **lines, const char *path)
{
	static const char * const needed[] = {
		"vendor_id", "max_qp_wr", "device_cap_flags", "max_cqe", "max_srq",
	};
	struct xroce_profile base;
	struct line vendor;
	size_t devices = 0;

	vendor = find_line(lines, path, "vendor_id", &devices);
	if (devices > 1)
		args_fail("%s has %zu devices: choose one with `ibv_devinfo -v -d NAME`", path,
			  devices);
	for (size_t i = 0; i < MNL_ARRAY_SIZE(needed); i++)
		if (!find_line(lines, path, needed[i], NULL).value)
			args_fail("%s has no %s: it needs the whole output of `ibv_devinfo -v`",
				  path, needed[i]);
	for (size_t i = 0; i < MNL_ARRAY_SIZE(names); i++) {
		uint64_t id = read_built_in(&base, i);

		memcpy(base.name, profile->name, sizeof(base.name));
		if (id && id == parse_whole(vendor.value, vendor.where))
			*profile = base;
	}
	take_flags(profile, lines, path);
	take_extensions(profile, lines);

	/* Of several ports, the first counts. Some drivers report 0 for what they do not limit. */
	for (const struct setting *setting = settings; setting->name; setting++) {
		struct line line = find_line(lines, path, setting->name, NULL);
		uint64_t value;

		/* A name alone is one of the device's flags, such as XRC. */
		if (!line.value || !*line.value)
			continue;
		value = parse_setting(setting, line.value,
				      format("%s%s: ", line.where, setting->name));
		if (value || !setting->least)
			*value_of(profile, setting) = nearest_allowed(setting, value);
	}
}

static void read_profile(struct xroce_profile *profile, const char *word)
{
	const char *base = strcmp(word, "-") ? basename(word) : "custom";
	const char *dot = strrchr(base, '.');
	char **lines;

	if (find_profile(profile, word))
		return;
	if (strcmp(word, "-") && !strchr(word, '/') && !exists(word))
		args_fail("there is no profile '%s'. Choose from %s, or name a file.", word,
			  list_words(names, MNL_ARRAY_SIZE(names)));
	lines = read_lines(word, "a profile");
	set_name(profile, base, dot && dot > base ? (size_t)(dot - base) : strlen(base));
	if (find_line(lines, word, "hca_id", NULL).value ||
	    find_line(lines, word, "device_cap_flags", NULL).value)
		return read_devinfo(profile, lines, word);
	read_settings(profile, lines, word);
	while (*lines && !**lines)
		lines++;
	if (!*lines)
		args_fail("%s has no settings", word);
}

bool is_setting(const char *word)
{
	const char *name = split(word, NULL, 0).name;

	return same_word(name, "like") || same_word(name, "name") || find_setting(name);
}

static struct xroce_profile apply_args(struct xroce_profile profile, bool based)
{
	for (; args_left(); based = true) {
		struct line line = split(args_word("a setting"), NULL, 0);

		if (!*line.value && args_left())
			line.value = args_word("a value");
		if (!same_word(line.name, "like"))
			apply(&profile, line, false);
		else if (based)
			args_fail("'like' comes once, before the settings");
		else
			read_profile(&profile, line.value);
	}
	return profile;
}

struct xroce_profile args_profile(void)
{
	return apply_args(default_profile, false);
}

static void list_profiles(void)
{
	for (size_t i = 0; i < MNL_ARRAY_SIZE(names); i++) {
		char *about = format("%.*s", (int)strcspn(texts[i], "\n") - 2, texts[i] + 2);

		if (!options.json) {
			printf("%-11s %s\n", names[i], about);
			continue;
		}
		json_open_item();
		json_text("profile", names[i]);
		json_text("about", about);
		json_close('}');
	}
	json_end_list();
}

static void print_profile(const struct xroce_profile *profile)
{
	if (options.json) {
		json_open(NULL, '{');
		json_text("profile", profile->name);
		for (const struct setting *setting = settings; setting->name; setting++)
			json_number(setting->name, *value_of(profile, setting));
		json_close('}');
		return;
	}
	printf("%-28s%s\n", "name:", profile->name);
	for (const struct setting *setting = settings; setting->name; setting++)
		printf("%-28s%s\n", format("%s:", setting->name),
		       format_setting(setting, *value_of(profile, setting)));
}

void command_profile(void)
{
	struct xroce_profile profile = default_profile;
	const char *word;

	if (!args_left())
		return list_profiles();
	word = args_word("the profile");
	if (options.details && !options.json) {
		args_end();
		fputs(texts[choose(word, names, MNL_ARRAY_SIZE(names), "", "built-in profile")],
		      stdout);
		return;
	}
	read_profile(&profile, word);
	profile = apply_args(profile, true);
	print_profile(&profile);
}
