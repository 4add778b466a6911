/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads this machine's files, and runs its programs. The results are never freed. */
#ifndef XROCE_TOOLS_SYSTEM_H
#define XROCE_TOOLS_SYSTEM_H

#include <stdbool.h>

__attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...);
/* Quotes @word as one word for the shell. */
const char *quote(const char *word);

bool exists(const char *path);
bool is_loaded(const char *module);
/* These drop the last newline, and return an empty string if there is no such file or program. */
char *read_file(const char *path);
char *output_of(const char *command);

#endif
