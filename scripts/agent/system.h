/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* System calls that must not fail, and a few helpers around them. */
#ifndef XROCE_AGENT_SYSTEM_H
#define XROCE_AGENT_SYSTEM_H

#include <err.h>
#include <stdbool.h>
#include <stddef.h>

/* The exit status for a failure of the rig, not of the command. */
#define RIG_FAILED	125

#define must(call)						\
	({							\
		long result_ = (call);				\
								\
		if (result_ < 0)				\
			err(RIG_FAILED, "%s", #call);		\
		result_;					\
	})

/* Returns a new string, which these short-lived processes never free. */
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
bool write_all(int fd, const void *data, size_t length);
void write_file(const char *path, const char *text);
/* Makes @target if it is missing. With @type NULL, it binds @source and all below it. */
void mount_at(const char *target, const char *type, const char *source, const char *options);
/* Makes a vector of the strings in @length bytes. It ends with NULL. */
char **split_strings(char *strings, size_t length);
/* Ends with a shell's status and message if it fails. */
void execute(char **arguments) __attribute__((noreturn));

#endif
