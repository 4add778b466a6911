/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Writes JSON to standard output. @key is NULL except directly inside an object. */
#ifndef XROCE_TOOLS_JSON_H
#define XROCE_TOOLS_JSON_H

#include <stdint.h>

/* @bracket is { or [, and then } or ]. The outermost ends the line. */
void json_open(const char *key, char bracket);
void json_close(char bracket);

/*
 * Opens an object in a command's list. The list opens only now, so an earlier error prints no JSON.
 */
void json_open_item(void);
/* Does nothing without --json. */
void json_end_list(void);

void json_number(const char *key, uint64_t value);
void json_true(const char *key);
void json_text(const char *key, const char *text);

#endif
