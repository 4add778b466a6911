/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Small programs for `xroce check`. Each makes one mistake, unless MENDED is in its environment.
 * tests/check.bash runs both forms.
 */
#ifndef XROCE_TESTS_CHECK_MISTAKES_H
#define XROCE_TESTS_CHECK_MISTAKES_H

#include <stdio.h>
#include <unistd.h>

#include "harness.h"

/* @finding has underscores for dashes. With wrong_data, the program must fail without a finding. */
#define MISTAKE(finding, name)	TEST(finding##__##name)
/* This must pass in silence. */
#define CORRECT(name)		TEST(nothing__##name)

extern bool mended;
/* Every program has these two, and connects them in its own way. */
extern struct host a, b;

/* The report must match this extended regular expression. */
#define SAYS(regex)	printf("expect: %s\n", regex)
/* The report must name this line. */
#define HERE(call)	(printf("expect: %s:%d$\n", __FILE__, __LINE__), (call))

#define UNSIGNALED	0x40000000

struct work {
	uint64_t id;
	enum ibv_wr_opcode opcode;
	unsigned int flags;	/* it is signaled, unless they have UNSIGNALED */
	size_t offset;		/* in a's memory */
	uint32_t length;
	size_t remote;		/* in b's memory */
	struct ibv_ah *ah;
};

/* Posts from a to b, and returns what ibv_post_send() does. */
int post_work(struct work work);
#define TRY(verb, ...)	post_work((struct work){ .opcode = IBV_WR_##verb, __VA_ARGS__ })
#define POST(...)	EQUAL(TRY(__VA_ARGS__), 0)

/* Polls without a pause until there is a completion, of any status. */
struct ibv_wc next_wc(struct ibv_cq *cq);
/* Takes so many successful completions. */
void reap(struct ibv_cq *cq, int count);
void receive_at(size_t offset, uint32_t length);

/* Opens both hosts, and connects RC QPs of which a's has these queues. @cq may be NULL. */
void connect_sized(uint32_t sends, struct ibv_cq *(*cq)(void));
/* Opens both hosts, and returns the handle by which a's UD QP reaches b's. */
struct ibv_ah *connect_datagrams(void);
/* Opens both hosts and connects them, after @change has had its way with a's attributes. */
void connect_changed(void (*change)(struct ibv_qp_attr *attr));
/* Registers the host's memory anew. */
void register_with(struct host *host, int access);
/* Sleeps until the channel has an event, and returns its CQ. The event is not acknowledged. */
struct ibv_cq *await_event(struct ibv_comp_channel *channel);

#endif
