// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The commands and child processes of a test. */
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

int run(const char *format, ...)
{
	char command[1024];
	va_list args;
	int status;
	pid_t pid;

	va_start(args, format);
	CHECK(vsnprintf(command, sizeof(command), format, args) < (int)sizeof(command));
	va_end(args);
	pid = fork();
	if (!pid)
		_exit(execlp("bash", "bash", "-c", ". scripts/in-guest/lab.sh; eval \"$0\"",
			     command, NULL));
	CHECK(waitpid(pid, &status, 0) == pid && WIFEXITED(status));
	return WEXITSTATUS(status);
}

void tell(int fd, uint32_t value)
{
	EQUAL(write(fd, &value, sizeof(value)), sizeof(value));
}

uint32_t hear(int fd)
{
	uint32_t value;

	EQUAL(read(fd, &value, sizeof(value)), sizeof(value));
	return value;
}

int spawn(void (*function)(int parent, int domain), int domain, pid_t *pid)
{
	int fds[2];

	EQUAL(socketpair(AF_UNIX, SOCK_STREAM, 0, fds), 0);
	*pid = fork();
	if (!*pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		function(fds[1], domain);
		exit(EXIT_SUCCESS);
	}
	close(fds[1]);
	return fds[0];
}

void expect_exit(pid_t pid)
{
	int status;

	EQUAL(waitpid(pid, &status, 0), pid);
	EQUAL(status, 0);
}
