/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What a checked process and the `xroce check` command say to each other. The command names a file
 * in the environment, and each process maps it. For each new finding, a process connects to the
 * command's socket, sends it, and waits for the answer, so the command can read its memory map.
 */
#ifndef XROCE_PROVIDER_CHECK_PROTOCOL_H
#define XROCE_PROVIDER_CHECK_PROTOCOL_H

#include <stdint.h>
#include <sys/un.h>

#define CHECK_VARIABLE		"XROCE_CHECK"
#define CHECK_VERSION		2
#define CHECK_EXIT_STATUS	66
#define CHECK_MAX_FRAMES	24
#define CHECK_MAX_CALLS		3
#define CHECK_MAX_PLACES	4096

/* tools/check/catalog.c has the name of each, and how to mend it. */
enum finding_kind {
	UNSIGNALED_SENDS,
	UNPOLLED_SENDS,
	RECEIVE_QUEUE_FULL,
	CQ_OVERRUN,
	BUFFER_CHANGED,
	EARLY_RELEASE,
	OVERLAPPING_WRITES,
	MISSING_FENCE,
	STALE_REGION,
	MISSED_COMPLETION,
	UNACKED_EVENTS,
	BAD_CALL,
	OBJECT_IN_USE,
	BAD_KEY,
	BAD_RANGE,
	MISSING_RIGHT,
	BAD_REQUEST,
	SHORT_RECEIVE,
	NO_RECEIVE,
	MTU_MISMATCH,
	PSN_MISMATCH,
	TOO_MANY_READS,
	WRONG_SRQ,
	MIGRATION_NOT_ARMED,
	UNREAD_MIGRATION,
	NUM_FINDING_KINDS,
	/* These come in the same way, but are no mistakes. */
	DEVICE_LIMIT = NUM_FINDING_KINDS,
	CONTROL_CALL,		/* its text is the verb */
};

/* The mapped file. Each process keeps a shared flock() on it, and changes it atomically. */
struct check_run {
	uint32_t version;
	uint32_t seed;
	uint64_t secret;		/* shows the command that a message is from its own run */
	struct sockaddr_un socket;
	uint64_t processes;		/* how many have opened a device */
	uint64_t requests;		/* how many work requests they have posted */

	/* For --fail-each. The first process that makes the call @fail_at becomes the victim. */
	uint32_t list_calls;
	uint32_t fail_at;
	int32_t victim;
	int32_t victims_signal;		/* the one with which it has crashed */
	uint32_t crashed_at_null;

	uint64_t counts[CHECK_MAX_PLACES];
};

struct check_call {
	char what[96];			/* such as "The send was posted" */
	int32_t sleeper;		/* if not 0, the command takes this thread's stack itself */
	uint32_t depth;
	uint64_t frames[CHECK_MAX_FRAMES];	/* return addresses, innermost first */
};

struct check_finding {
	uint64_t secret;
	uint32_t kind;
	/* The process may yet take the count back, so it is printed only at the end of the run. */
	uint32_t tentative;
	uint32_t id;			/* these two are a control call's */
	uint32_t err;
	char object[128];
	char text[384];
	uint32_t num_calls;
	struct check_call calls[CHECK_MAX_CALLS];
};

struct check_answer {
	uint32_t place;			/* the index in @counts */
	uint32_t ignored;
};

#endif
