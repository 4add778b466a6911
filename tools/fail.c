// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "fail.h"

void exit_with(int status, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fputs("xroce: ", stderr);
	vfprintf(stderr, format, args);
	fputs(status == EXIT_USAGE ? "\nTry 'xroce help'.\n" : "\n", stderr);
	va_end(args);
	exit(status);
}

void flush_output(void)
{
	if (fflush(stdout) || ferror(stdout))
		fail("cannot write: %s", strerror(errno));
}

void *resize(void *array, size_t count, size_t size)
{
	array = reallocarray(array, count ?: 1, size);
	if (!array)
		fail("out of memory");
	return array;
}
