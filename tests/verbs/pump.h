/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A thread that keeps a connection busy, until it is stopped or the connection fails. */
#ifndef XROCE_TESTS_VERBS_PUMP_H
#define XROCE_TESTS_VERBS_PUMP_H

#include <pthread.h>
#include <stdatomic.h>

#include "harness.h"

struct pump {
	struct host *from, *to;
	pthread_t thread;
	atomic_long rounds;
	atomic_bool stopping;
	atomic_bool failed;
};

/* The pump has @from's CQ to itself. It writes and reads the second half of each memory. */
void start_pump(struct pump *pump, struct host *from, struct host *to);
void expect_progress(struct pump *pump);
/* Returns whether the connection has held. */
bool stop_pump(struct pump *pump);

void run_on_cpu(pthread_t thread, int cpu);

#endif
