// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "process.h"

struct check_run *run;
unsigned int generation;

static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static unsigned int waiters;	/* atomic */
static int holders_errno, holders_cancel_state;

int join_run(const char *path)
{
	struct check_run *map = MAP_FAILED;
	int fd, err;

	if (run)
		return 0;
	/* The lock says that the process lives. On overlayfs, a mapping does not hold it. */
	fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd >= 0 && !flock(fd, LOCK_SH) && lseek(fd, 0, SEEK_END) == sizeof(*map))
		map = mmap(NULL, sizeof(*map), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	err = fd < 0 ? errno : EPROTO;

	if (map != MAP_FAILED && map->version == CHECK_VERSION) {
		run = map;
		return 0;
	}
	if (map != MAP_FAILED)
		munmap(map, sizeof(*map));
	if (fd >= 0)
		close(fd);
	fprintf(stderr, "xroce check: this process cannot be checked, and gets no device: %s: %s\n",
		path, fd < 0 ? strerror(err) : "the tool is of another release");
	return err;
}

bool lock_unless_held(void)
{
	int saved = errno, err;

	__atomic_add_fetch(&waiters, 1, __ATOMIC_RELAXED);
	err = pthread_mutex_lock(&mutex);
	__atomic_sub_fetch(&waiters, 1, __ATOMIC_RELAXED);
	if (err)
		return false;
	holders_errno = saved;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &holders_cancel_state);
	return true;
}

void lock(void)
{
	if (!lock_unless_held()) {
		fputs("xroce check: a signal handler has called a verb inside another\n", stderr);
		abort();
	}
}

void lock_after_others(void)
{
	while (__atomic_load_n(&waiters, __ATOMIC_RELAXED))
		sched_yield();
	lock();
}

void unlock(void)
{
	int saved = holders_errno, cancel_state = holders_cancel_state;

	pthread_mutex_unlock(&mutex);
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved;
}

void sleep_unlocked(uint64_t nanoseconds)
{
	unlock();
	usleep(nanoseconds / USEC);
	lock();
}

void unlock_in_child(void)
{
	generation++;
	waiters = 0;
	mutex = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
	pthread_setcancelstate(holders_cancel_state, NULL);
}

uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 * MSEC + time.tv_nsec;
}

static void *or_die(void *memory)
{
	if (!memory) {
		fputs("xroce check: out of memory\n", stderr);
		abort();
	}
	return memory;
}

void *allocate(size_t size)
{
	return or_die(calloc(1, size));
}

void *tree_add(void **root, void *element, int (*compare)(const void *, const void *))
{
	return *(void **)or_die(tsearch(element, root, compare));
}

void *tree_find(void *const *root, const void *key, int (*compare)(const void *, const void *))
{
	void **node = tfind(key, root, compare);

	return node ? *node : NULL;
}

struct dice new_dice(void)
{
	static uint64_t made;
	/* Multiplying by a large odd number spreads neighbouring seeds over all bits. */
	uint64_t mixed = (made++ * 1000003 + run->seed + 1) * 0x9e3779b97f4a7c15;

	return (struct dice){ { mixed >> 16, mixed >> 32, mixed >> 48 } };
}

uint32_t roll(struct dice *dice, uint32_t sides)
{
	return (uint64_t)nrand48(dice->state) * sides >> 31;
}
