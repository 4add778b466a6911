// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system.h"

char *format(const char *pattern, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, pattern);
	must(vasprintf(&text, pattern, arguments));
	va_end(arguments);
	return text;
}

bool write_all(int fd, const void *data, size_t length)
{
	while (length) {
		ssize_t done = write(fd, data, length);

		if (done < 0 && errno != EAGAIN)
			return false;
		if (done < 0) {
			poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, -1);
			continue;
		}
		data += done;
		length -= done;
	}
	return true;
}

void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || !write_all(fd, text, strlen(text)))
		err(RIG_FAILED, "%s", path);
	close(fd);
}

void mount_at(const char *target, const char *type, const char *source, const char *options)
{
	mkdir(target, 0755);
	if (mount(source, target, type, type ? 0 : MS_BIND | MS_REC, options))
		err(RIG_FAILED, "cannot mount %s on %s", source, target);
}

char **split_strings(char *strings, size_t length)
{
	size_t count = 0;
	char **vector;

	for (size_t i = 0; i < length; i++)
		count += !strings[i];
	vector = calloc(count + 1, sizeof(*vector));
	if (!vector)
		err(RIG_FAILED, NULL);
	for (size_t i = 0; i < count; i++, strings += strlen(strings) + 1)
		vector[i] = strings;
	return vector;
}

void execute(char **arguments)
{
	execvp(arguments[0], arguments);
	err(errno == ENOENT ? 127 : 126, "%s", arguments[0]);
}
