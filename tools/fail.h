/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Ends the program with a message. */
#ifndef XROCE_TOOLS_FAIL_H
#define XROCE_TOOLS_FAIL_H

#include <stdlib.h>

#define EXIT_USAGE 2

__attribute__((noreturn, format(printf, 2, 3))) void exit_with(int status, const char *format, ...);

#define fail(...)	exit_with(EXIT_FAILURE, __VA_ARGS__)
#define args_fail(...)	exit_with(EXIT_USAGE, __VA_ARGS__)

/* Exits if standard output could not be written. */
void flush_output(void);

/* Calls realloc() for an array, and exits if there is no memory. */
void *resize(void *array, size_t count, size_t size);

#endif
