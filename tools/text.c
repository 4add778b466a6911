// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <rdma/xroce-profile.h>

#include "fail.h"
#include "system.h"
#include "text.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define NO_BREAK_SPACE	"\xc2\xa0"
#define MAX_FILE_SIZE	(1024 * 1024)

char *trim(char *text)
{
	char *end = strchr(text += strspn(text, BLANKS), '\0');

	while (end > text && strchr(BLANKS, end[-1]))
		*--end = '\0';
	return text;
}

static char *clean(char *line)
{
	for (char *c = line; (c = strstr(c, NO_BREAK_SPACE));)
		memset(c, ' ', strlen(NO_BREAK_SPACE));
	for (char *c = line; (c = strchr(c, '#')); c++) {
		if (c == line || strchr(BLANKS, c[-1])) {
			*c = '\0';
			break;
		}
	}
	return trim(line);
}

char **split_lines(char *text)
{
	char **lines = resize(NULL, strlen(text) + 1, sizeof(*lines)), **next = lines;

	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		text += strlen(BYTE_ORDER_MARK);
	while (*text) {
		char *line = text, *end = text + strcspn(text, "\r\n");

		text = end + (strncmp(end, "\r\n", 2) ? !!*end : 2);
		*end = '\0';
		*next++ = clean(line);
	}
	*next = NULL;
	return lines;
}

char **read_lines(const char *path, const char *what)
{
	char *text = resize(NULL, MAX_FILE_SIZE + 1, 1);
	FILE *file = fopen(strcmp(path, "-") ? path : "/dev/stdin", "re");
	size_t size = file ? fread(text, 1, MAX_FILE_SIZE + 1, file) : 0;

	if (!file || ferror(file))
		args_fail("cannot read %s: %s", path, strerror(errno));
	fclose(file);
	if (size > MAX_FILE_SIZE)
		args_fail("%s is longer than %s may be, which is 1 MiB", path, what);
	if (memchr(text, '\0', size))
		args_fail("%s is not plain text: if it is in UTF-16, save it as UTF-8", path);
	text[size] = '\0';
	return split_lines(text);
}

bool same_word(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, "-_");
		b += strspn(b, "-_");
		if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return !*a && !*b;
	}
}

char *list_words(const char * const *words, size_t count)
{
	const char *last = NULL;
	char *list = NULL;

	for (size_t i = 0; i < count; i++) {
		if (words[i] && last)
			list = list ? format("%s, %s", list, last) : format("%s", last);
		last = words[i] ?: last;
	}
	return list ? format("%s or %s", list, last) : format("%s", last);
}

size_t choose(const char *word, const char * const *words, size_t count, const char *where,
	      const char *what)
{
	for (size_t i = 0; i < count; i++)
		if (words[i] && same_word(word, words[i]))
			return i;
	args_fail("%sthere is no %s '%s'. Choose from %s.", where, what, word,
		  list_words(words, count));
}

const char *errno_name(int number)
{
	return strerrorname_np(number) ?: format("%d", number);
}

int parse_errno(const char *word, const char *where)
{
	if (!strcasecmp(word, "ENOTSUP"))
		return ENOTSUP;
	for (int number = 1; number <= XROCE_MAX_ERRNO; number++)
		if (!strcasecmp(word, errno_name(number)) || !strcmp(word, format("%d", number)))
			return number;
	args_fail("%sthere is no errno '%s'. Choose from %s and the others of errno(3).", where,
		  word, "ENOMEM, EINVAL, EIO, EAGAIN, EBUSY, EOPNOTSUPP, ETIMEDOUT");
}

unsigned int parse_speed(const char *word, const char *where)
{
	static const char * const units[] = { "", "bit", "bit/s", "bps", "b/s", "b/sec", "b" };
	char *unit;
	double mbits = strtod(word, &unit);
	bool known = false;

	unit += strspn(unit, BLANKS);
	if (tolower((unsigned char)*unit) != 'm')
		mbits *= 1000;
	for (size_t i = 0; i < sizeof(units) / sizeof(units[0]); i++)
		known |= !*unit || (strchr("gGmM", *unit) && !strcasecmp(unit + 1, units[i]));
	if (!isdigit((unsigned char)*word) || !known || !(mbits >= 1 && mbits <= XROCE_MAX_SPEED))
		args_fail("%s'%s' is not a speed of up to 800 Gbit/s, such as 25 or 100gbit", where,
			  word);
	return mbits + 0.5;
}
