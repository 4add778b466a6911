// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdarg.h>
#include <stdio.h>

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

void *resize(void *array, size_t count, size_t size)
{
	array = reallocarray(array, count ?: 1, size);
	if (!array)
		fail("out of memory");
	return array;
}
