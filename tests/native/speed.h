/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef SPEED_H
#define SPEED_H

#include <linux/in.h>
#include <linux/sizes.h>

#define MESSAGE		SZ_64K
#define SHORT_MESSAGE	2

/* Both ends are in this kernel, and each has a buffer of MESSAGE bytes. */
struct pair {
	struct sockaddr_in address[2];
	u8 *buffer[2];
};

/* A step moves some messages, and returns how many, or an error. */
typedef int (*step_fn)(void *connection);

/* These repeat a step for a second, and log "speed: @name FIGURE": MiB/s, or µs for a message. */
int measure_bandwidth(const char *name, step_fn step, void *connection);
int measure_latency(step_fn step, void *connection);

int measure_rdma(struct pair *pair);
int measure_tcp(struct pair *pair);

#endif
