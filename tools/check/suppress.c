// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "../fail.h"
#include "../system.h"
#include "catalog.h"
#include "suppress.h"

#define BLANKS		" \t"
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define NO_BREAK_SPACE	"\xc2\xa0"
#define MAX_FILE_SIZE	(1024 * 1024)

static struct rule {
	uint64_t kinds;		/* a bit for each */
	const char *pattern;	/* NULL for any place */
} *rules;
static size_t num_rules;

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

static char *trim(char *text)
{
	char *end = strchr(text += strspn(text, BLANKS), '\0');

	while (end > text && strchr(BLANKS, end[-1]))
		*--end = '\0';
	return text;
}

static void cut_comment(char *line)
{
	for (char *c = line; (c = strchr(c, '#')); c++) {
		if (c == line || strchr(BLANKS, c[-1])) {
			*c = '\0';
			return;
		}
	}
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

static void read_line(char *line, const char *where)
{
	char *name;

	for (char *c = line; (c = strstr(c, NO_BREAK_SPACE));)
		memset(c, ' ', strlen(NO_BREAK_SPACE));
	cut_comment(line);
	line = trim(line);
	if (!*line)
		return;
	name = strsep(&line, BLANKS ":");
	add_rule(name, line ? bare(trim(line + strspn(line, BLANKS ":"))) : "", where);
}

void read_suppressions(const char *path)
{
	char *text = resize(NULL, MAX_FILE_SIZE + 1, 1);
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, MAX_FILE_SIZE + 1, file) : 0;

	if (!file || ferror(file))
		args_fail("cannot read %s: %s", path, strerror(errno));
	fclose(file);
	if (size > MAX_FILE_SIZE)
		args_fail("%s is longer than a suppression file may be, which is 1 MiB", path);
	if (memchr(text, '\0', size))
		args_fail("%s is not plain text: if it is in UTF-16, save it as UTF-8", path);
	text[size] = '\0';

	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		text += strlen(BYTE_ORDER_MARK);
	for (unsigned int number = 1; *text; number++) {
		char *line = text, *end = text + strcspn(text, "\r\n");
		char *where = format("%s:%u: ", path, number);

		text = end + (strncmp(end, "\r\n", 2) ? !!*end : 2);
		*end = '\0';
		read_line(line, where);
		free(where);
	}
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
	return false;
}
