/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the checker has once in a process: its run, its lock, its clock and its random numbers. */
#ifndef XROCE_PROVIDER_CHECK_PROCESS_H
#define XROCE_PROVIDER_CHECK_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

#include "protocol.h"

#define USEC		1000ULL
#define MSEC		(1000 * USEC)
#define NEVER		UINT64_MAX
/* How long another thread may take to do what a program seems to have forgotten. */
#define PATIENCE	(5000 * MSEC)

extern struct check_run *run;
/* Changes in the child of a fork(), which must leave its parent's objects alone. */
extern unsigned int generation;

/* Maps the run's file, unless that is done. Returns 0, or an errno after a message. */
int join_run(const char *path);

/*
 * One lock guards all of the checker. It keeps errno as it was, and holds off the thread's
 * cancellation. lock_after_others() is for polls, which would otherwise starve other threads.
 */
void lock(void);
void lock_after_others(void);
void unlock(void);
/* Returns false if this thread has the lock already, as when a signal handler calls exit(). */
bool lock_unless_held(void);
void sleep_unlocked(uint64_t nanoseconds);
/* These are for pthread_atfork(). The lock is held. */
void unlock_in_child(void);

uint64_t now(void);
/* Returns zeroed memory, or ends the process. */
void *allocate(size_t size);
/* Does what tsearch() does, or ends the process. Returns the element that the tree has. */
void *tree_add(void **root, void *element, int (*compare)(const void *, const void *));
void *tree_find(void *const *root, const void *key, int (*compare)(const void *, const void *));

/* A series of numbers that depends only on the run's seed, and on how many came before it. */
struct dice {
	unsigned short state[3];
};

struct dice new_dice(void);
/* Returns a number below @sides. */
uint32_t roll(struct dice *dice, uint32_t sides);

#define order_of(a, b)	({ typeof(a) a_ = (a), b_ = (b); (a_ > b_) - (a_ < b_); })

#endif
