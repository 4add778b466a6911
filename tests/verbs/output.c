// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What other programs print, and what sysfs says. */
#include <regex.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/klog.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

#define SYSLOG_ACTION_SIZE_UNREAD	9

const char *output_of(const char *format, ...)
{
	char *command, *words[32], *text = NULL;
	posix_spawn_file_actions_t actions;
	int fds[2], status, count = 0;
	size_t size = 0;
	va_list args;
	FILE *output;
	pid_t pid;

	va_start(args, format);
	CHECK(vasprintf(&command, format, args) > 0);
	va_end(args);
	for (char *rest = strdup(command); count < 31 && rest; count++)
		words[count] = strsep(&rest, " ");
	words[count] = NULL;

	EQUAL(pipe(fds), 0);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fds[1], STDOUT_FILENO);
	EQUAL(posix_spawnp(&pid, words[0], &actions, NULL, words, environ), 0);
	close(fds[1]);
	output = fdopen(fds[0], "r");
	if (getdelim(&text, &size, '\0', output) < 0)
		text = "";
	fclose(output);
	EQUAL(waitpid(pid, &status, 0), pid);
	check_equal(status, 0, command, __FILE__, __LINE__);
	return text;
}

void check_match(bool wanted, const char *file, int line, const char *text, const char *format, ...)
{
	char *pattern;
	regex_t regex;
	va_list args;

	va_start(args, format);
	CHECK(vasprintf(&pattern, format, args) > 0);
	va_end(args);
	EQUAL(regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB), 0);
	if (wanted == !regexec(&regex, text, 0, NULL, 0))
		return;
	fprintf(stderr, "%s:%d: %s '%s' in:\n%s", file, line, wanted ? "no" : "unexpected", pattern,
		text);
	exit(EXIT_FAILURE);
}

static void await_tick(void)
{
	struct timespec before, now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &before);
	do {
		usleep(500);
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	} while (!memcmp(&now, &before, sizeof(now)));
}

long long read_counter(const struct host *host, int port, const char *path)
{
	char name[2 * IBV_SYSFS_PATH_MAX];

	/* The core asks the driver at most once in a tick. */
	await_tick();
	snprintf(name, sizeof(name), "%s/ports/%d/%s", host->context->device->ibdev_path, port,
		 path);
	return read_number(name, "");
}

void set_file(const char *path, const char *format, ...)
{
	FILE *file = fopen(path, "w");
	va_list args;

	must(file, path);
	va_start(args, format);
	vfprintf(file, format, args);
	va_end(args);
	must(!fclose(file), path);
}

long long read_number(const char *path, const char *label)
{
	FILE *file = fopen(path, "r");
	char line[256];

	must(file, path);
	do
		must(fgets(line, sizeof(line), file), label);
	while (strncmp(line, label, strlen(label)));
	fclose(file);
	return atoll(line + strlen(label));
}

int log_length(void)
{
	return klogctl(SYSLOG_ACTION_SIZE_UNREAD, NULL, 0);
}
