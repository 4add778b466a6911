// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fnmatch.h>
#include <string.h>

#include "../fail.h"
#include "../system.h"
#include "../text.h"
#include "catalog.h"
#include "suppress.h"

static struct rule {
	uint64_t kinds;		/* a bit for each */
	const char *pattern;	/* NULL for any place */
} *rules;
static size_t num_rules;
static uint64_t excuses;

static void add_rule(char *name, const char *pattern, const char *where)
{
	struct rule rule = { 0, *pattern ? pattern : NULL };

	for (char *c = name; (c = strchr(c, '_'));)
		*c = '-';
	for (int kind = 0; kind < NUM_FINDING_KINDS; kind++)
		if (!fnmatch(name, catalog[kind].name, FNM_CASEFOLD))
			rule.kinds |= 1ULL << kind;
	if (!rule.kinds)
		args_fail("%sno finding is called '%s': `xroce check --list` has the names", where,
			  name);
	rules = resize(rules, num_rules + 1, sizeof(rule));
	rules[num_rules++] = rule;
}

void ignore_names(const char *names)
{
	char *rest = format("%s", names);

	for (char *name; (name = strsep(&rest, ", "));)
		if (*name || !*names)
			add_rule(name, "", "");
}

/* People write a function as f() or in quotes. */
static char *bare(char *pattern)
{
	size_t len = strlen(pattern);

	if (len >= 2 && strchr("\"'", *pattern) && pattern[len - 1] == *pattern) {
		pattern++;
		len -= 2;
	}
	if (len > 2 && !strncmp(pattern + len - 2, "()", 2))
		len -= 2;
	pattern[len] = '\0';
	return pattern;
}

void read_suppressions(const char *path)
{
	char **lines = read_lines(path, "a suppression file");

	for (size_t i = 0; lines[i]; i++) {
		char *line = lines[i], *name = strsep(&line, BLANKS ":");

		if (*name || line)
			add_rule(name, line ? bare(trim(line + strspn(line, BLANKS ":"))) : "",
				 format("%s:%zu: ", path, i + 1));
	}
}

void excuse(enum finding_kind kind, bool excused)
{
	excuses = (excuses & ~(1ULL << kind)) | (uint64_t)excused << kind;
}

/* A path matches as a whole, or from any slash on. */
static bool path_matches(const char *pattern, const char *path)
{
	for (const char *tail = path; tail; tail = strchr(tail, '/')) {
		if (!fnmatch(pattern, tail, 0) || (*tail == '/' && !fnmatch(pattern, ++tail, 0)))
			return true;
	}
	return false;
}

static bool frame_matches(const char *pattern, const struct frame *frame)
{
	char *with_line = frame->file ? format("%s:%d", frame->file, frame->line) : NULL;
	char *with_version = format("%s.*", pattern);
	bool matches = (frame->function && !fnmatch(pattern, frame->function, 0)) ||
		       path_matches(pattern, frame->file) || path_matches(pattern, with_line) ||
		       path_matches(pattern, frame->module) ||
		       path_matches(with_version, frame->module);

	free(with_line);
	free(with_version);
	return matches;
}

bool is_suppressed(enum finding_kind kind, const struct stack *stacks, size_t count)
{
	for (const struct rule *rule = rules; rule < rules + num_rules; rule++) {
		if (!(rule->kinds >> kind & 1))
			continue;
		if (!rule->pattern)
			return true;
		for (const struct stack *stack = stacks; stack < stacks + count; stack++)
			for (size_t i = 0; i < stack->depth; i++)
				if (frame_matches(rule->pattern, &stack->frames[i]))
					return true;
	}
	return excuses >> kind & 1;
}
