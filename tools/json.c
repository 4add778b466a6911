// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <wchar.h>

#include "args.h"
#include "json.h"

static int depth;
static bool first = true;	/* no value has been written in the current object or array */

/* Returns the length of the UTF-8 character at @text, or 0 if there is none. */
static size_t utf8_length(const unsigned char *text)
{
	static locale_t utf8;
	locale_t old;
	ssize_t len;

	utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	old = uselocale(utf8);
	len = mbrlen((const char *)text, MB_LEN_MAX, &(mbstate_t){});
	uselocale(old);
	return len > 0 && len <= 4 ? len : 0;
}

static void put_string(const char *text)
{
	putchar('"');
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		size_t len = *c > 0x7f ? utf8_length(c) : 0;

		if (len)
			c += fwrite(c, len, 1, stdout) * (len - 1);
		else if (*c < ' ' || *c > '~')
			printf("\\u%04x", *c);
		else if (*c == '"' || *c == '\\')
			printf("\\%c", *c);
		else
			putchar_unlocked(*c);
	}
	putchar('"');
}

static void new_line(void)
{
	if (options.pretty)
		printf("\n%*s", 4 * depth, "");
}

static void begin_value(const char *key)
{
	if (depth) {
		if (!first)
			putchar(',');
		new_line();
	}
	first = false;
	if (key) {
		put_string(key);
		fputs(options.pretty ? ": " : ":", stdout);
	}
}

void json_open(const char *key, char bracket)
{
	begin_value(key);
	putchar(bracket);
	depth++;
	first = true;
}

void json_close(char bracket)
{
	depth--;
	if (!first)
		new_line();
	putchar(bracket);
	first = false;
	if (!depth)
		putchar('\n');
}

void json_open_item(void)
{
	if (!depth)
		json_open(NULL, '[');
	json_open(NULL, '{');
}

void json_end_list(void)
{
	if (!options.json)
		return;
	if (!depth)
		json_open(NULL, '[');
	json_close(']');
}

void json_number(const char *key, uint64_t value)
{
	begin_value(key);
	printf("%" PRIu64, value);
}

void json_true(const char *key)
{
	begin_value(key);
	fputs("true", stdout);
}

void json_text(const char *key, const char *text)
{
	begin_value(key);
	put_string(text);
}
