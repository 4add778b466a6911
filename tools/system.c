// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fail.h"
#include "system.h"

char *format(const char *pattern, ...)
{
	va_list args;
	char *text;

	va_start(args, pattern);
	if (vasprintf(&text, pattern, args) < 0)
		fail("out of memory");
	va_end(args);
	return text;
}

const char *quote(const char *word)
{
	char *quoted = format("'");
	bool plain = true;

	for (const char *c = word; *c; c++) {
		plain &= isalnum((unsigned char)*c) || strchr("_-+.:/@", *c);
		quoted = *c == '\'' ? format("%s'\\''", quoted) : format("%s%c", quoted, *c);
	}
	return plain ? word : format("%s'", quoted);
}

bool exists(const char *path)
{
	return !access(path, F_OK);
}

bool is_loaded(const char *module)
{
	return exists(format("/sys/module/%s", module));
}

static char *read_all(FILE *file, int (*close)(FILE *file))
{
	size_t room = 0;
	char *text = NULL;
	ssize_t len = file ? getdelim(&text, &room, '\0', file) : 0;

	if (file)
		close(file);
	if (len <= 0)
		return format("%s", "");
	if (text[len - 1] == '\n')
		text[len - 1] = '\0';
	return text;
}

char *read_file(const char *path)
{
	return read_all(fopen(path, "r"), fclose);
}

char *output_of(const char *command)
{
	return read_all(popen(format("PATH=$PATH:/usr/sbin:/sbin; %s 2>/dev/null", command), "r"),
			pclose);
}
