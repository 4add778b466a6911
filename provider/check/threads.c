// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dirent.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "process.h"
#include "threads.h"

/* Linux lets epoll descriptors nest this deep. */
#define MAX_NESTING	4

/* Newer architectures have only the calls that take a signal mask. */
#ifndef SYS_poll
#define SYS_poll	-2
#define SYS_select	-3
#define SYS_epoll_wait	-4
#endif

pid_t this_thread(void)
{
	static __thread unsigned int known_in;
	static __thread pid_t tid;

	if (!tid || known_in != generation)
		tid = gettid();
	known_in = generation;
	return tid;
}

static FILE *open_in_proc(const char *format, int number)
{
	char path[64];

	snprintf(path, sizeof(path), format, number);
	return fopen(path, "re");
}

static bool read_line(const char *format, pid_t tid, char *line, int size)
{
	FILE *file = open_in_proc(format, tid);
	bool done = file && fgets(line, size, file);

	if (file)
		fclose(file);
	return done;
}

/* Returns the next of the program's live threads, or closes @tasks and returns 0. */
static pid_t next_thread(DIR *tasks)
{
	struct dirent *entry;
	char stat[64];

	while (tasks && (entry = readdir(tasks))) {
		pid_t tid = atoi(entry->d_name);

		if (tid && read_line("/proc/self/task/%d/stat", tid, stat, sizeof(stat)) &&
		    !strstr(stat, "(" CHECKER_THREAD ")") && !strstr(stat, ") Z "))
			return tid;
	}
	if (tasks)
		closedir(tasks);
	return 0;
}

unsigned int count_threads(void)
{
	DIR *tasks = opendir("/proc/self/task");
	unsigned int count = 0;

	while (next_thread(tasks))
		count++;
	return count;
}

/* Whether @outer is @fd, or an epoll descriptor that includes it. */
static bool includes(int outer, int fd, int nesting)
{
	bool found = outer == fd;
	char line[160];
	FILE *info;
	int inner;

	if (found || outer < 0 || nesting > MAX_NESTING)
		return found;
	info = open_in_proc("/proc/self/fdinfo/%d", outer);
	while (info && !found && fgets(line, sizeof(line), info))
		found = sscanf(line, "tfd: %d", &inner) == 1 && includes(inner, fd, nesting + 1);
	if (info)
		fclose(info);
	return found;
}

/* The thread may have woken and freed that memory, so this does not simply read it. */
static bool copy_argument(void *to, unsigned long from, size_t size)
{
	struct iovec local = { to, size }, remote = { (void *)from, size };

	return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)size;
}

static bool poll_includes(unsigned long list, unsigned long count, int fd)
{
	struct pollfd entry;

	for (; count && copy_argument(&entry, list, sizeof(entry)); count--, list += sizeof(entry))
		if (entry.events & POLLIN && includes(entry.fd, fd, 0))
			return true;
	return false;
}

static bool select_includes(int count, unsigned long readable, int fd)
{
	fd_set set;

	if (!copy_argument(&set, readable, sizeof(set)))
		return false;
	for (int i = 0; i < count && i < FD_SETSIZE; i++)
		if (FD_ISSET(i, &set) && includes(i, fd, 0))
			return true;
	return false;
}

/* The file has a system call's number and arguments only while the thread sleeps in it. */
static long sleeping_call(pid_t tid, unsigned long *first, unsigned long *second)
{
	char line[256];
	long number;

	if (!read_line("/proc/self/task/%d/syscall", tid, line, sizeof(line)) ||
	    sscanf(line, "%ld %lx %lx", &number, first, second) != 3)
		return -1;
	return number;
}

bool is_reading(pid_t tid, int fd)
{
	unsigned long first, second;

	return sleeping_call(tid, &first, &second) == SYS_read && (int)first == fd;
}

static bool sleeps_on(pid_t tid, int fd)
{
	unsigned long first, second;

	switch (sleeping_call(tid, &first, &second)) {
	case SYS_read:
	case SYS_epoll_wait:
	case SYS_epoll_pwait:
	case SYS_epoll_pwait2:
		return includes(first, fd, 0);
	case SYS_poll:
	case SYS_ppoll:
		return poll_includes(first, second, fd);
	case SYS_select:
	case SYS_pselect6:
		return select_includes(first, second, fd);
	default:
		return false;
	}
}

pid_t find_sleeper(int fd, pid_t first)
{
	DIR *tasks;
	pid_t tid;

	if (sleeps_on(first, fd))
		return first;
	tasks = opendir("/proc/self/task");
	while ((tid = next_thread(tasks))) {
		if (sleeps_on(tid, fd)) {
			closedir(tasks);
			break;
		}
	}
	return tid;
}
