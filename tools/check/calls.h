/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The calls that processes tell of, and that are no mistakes. Each is kept once. */
#ifndef XROCE_TOOLS_CHECK_CALLS_H
#define XROCE_TOOLS_CHECK_CALLS_H

#include "places.h"

/* What the process did after its call was made to fail. */
enum reaction { NOT_TRIED, NOT_REACHED, COPED, WENT_ON, CRASHED, HUNG };

struct call {
	char *text;		/* the verb, or what limit it has run into */
	struct stack stack;

	/* The rest is for a control verb. */
	uint32_t id;
	int err;
	enum reaction reaction;
	int signal;			/* with which it has crashed */
	bool at_null;			/* it did so at a null pointer */
	const struct place *mistake;	/* that it went on to make */
};

extern struct calls {
	struct call call[CHECK_MAX_PLACES];
	size_t count;
} control_calls, limit_calls;

/* A pidfd of the process whose call has been made to fail in this run, and its ID, or -1. */
extern int victim_fd;
extern pid_t victim_pid;

/* Takes a CONTROL_CALL or a DEVICE_LIMIT. The process must be waiting. */
void add_call(const struct check_run *run, pid_t pid, const struct check_finding *message);
struct call *find_control_call(uint32_t id);

static inline bool is_mishandled(const struct call *call)
{
	return call->reaction > COPED;
}

#endif
