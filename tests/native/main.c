// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Measures RDMA, TCP or memcpy() when it is loaded. It works inside the kernel, because a system
 * call takes User-Mode Linux far longer than a message does.
 */
#include <linux/inet.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "speed.h"

static char *subject = "rdma", *client = "10.0.1.1", *server = "10.0.1.2";
module_param(subject, charp, 0);
module_param(client, charp, 0);
module_param(server, charp, 0);

/* Returns the nanoseconds for a message, or an error. A first quarter of a second warms up. */
static s64 repeat(step_fn step, void *connection)
{
	u64 start, messages, time;
	int round, moved;

	for (round = 0; round < 2; round++) {
		start = ktime_get_ns();
		messages = 0;
		do {
			moved = step(connection);
			if (moved < 0)
				return moved;
			messages += moved;
			time = ktime_get_ns() - start;
			cond_resched();
		} while (time < (round ? NSEC_PER_SEC : NSEC_PER_SEC / 4));
	}
	return messages ? div64_u64(time, messages) : -ETIMEDOUT;
}

int measure_bandwidth(const char *name, step_fn step, void *connection)
{
	s64 ns = repeat(step, connection);

	if (ns < 0)
		return ns;
	pr_info("speed: %s %llu\n", name, div64_u64((u64)NSEC_PER_SEC * MESSAGE / SZ_1M, ns));
	return 0;
}

int measure_latency(step_fn step, void *connection)
{
	s64 ns = repeat(step, connection);

	if (ns < 0)
		return ns;
	pr_info("speed: send-latency %llde-3\n", ns);
	return 0;
}

/* This is the kernel's memcpy() on a recent CPU. User-Mode Linux has a slower one. */
static int copy_some(void *connection)
{
	struct pair *pair = connection;
	int i;

	for (i = 0; i < 100; i++) {
		u8 *to = pair->buffer[1], *from = pair->buffer[0];
		size_t len = MESSAGE;

		asm volatile("rep movsb" : "+D" (to), "+S" (from), "+c" (len) : : "memory");
	}
	return i;
}

static int __init speed_init(void)
{
	u8 *buffer __free(kfree) = kmalloc(2 * MESSAGE, GFP_KERNEL);
	u16 port = get_random_u32_inclusive(10000, 30000);
	struct pair pair = {
		.address = {
			{ AF_INET, 0, { in_aton(client) } },
			{ AF_INET, htons(port), { in_aton(server) } },
		},
		.buffer = { buffer, buffer + MESSAGE },
	};

	if (!buffer)
		return -ENOMEM;
	get_random_bytes(buffer, 2 * MESSAGE);
	if (!strcmp(subject, "memcpy"))
		return measure_bandwidth("stream", copy_some, &pair);
	return strcmp(subject, "tcp") ? measure_rdma(&pair) : measure_tcp(&pair);
}

static void __exit speed_exit(void)
{
}

module_init(speed_init);
module_exit(speed_exit);

MODULE_DESCRIPTION("Measures RDMA and TCP without system calls");
MODULE_LICENSE("Dual BSD/GPL");
