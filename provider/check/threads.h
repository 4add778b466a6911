/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the process's other threads are doing, as /proc tells it. */
#ifndef XROCE_PROVIDER_CHECK_THREADS_H
#define XROCE_PROVIDER_CHECK_THREADS_H

#include <stdbool.h>
#include <sys/types.h>

#define CHECKER_THREAD	"xroce-check"

/* Does what gettid() does, without a system call. */
pid_t this_thread(void);
/* Counts the program's own threads. */
unsigned int count_threads(void);
/* Whether a thread sleeps in a read() of @fd, which nothing else will end. */
bool is_reading(pid_t tid, int fd);
/* Returns a thread that sleeps until @fd is readable, or 0. If several do, @first has priority. */
pid_t find_sleeper(int fd, pid_t first);

#endif
