/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sends findings to the `xroce check` command. All of it needs the lock. */
#ifndef XROCE_PROVIDER_CHECK_FINDING_H
#define XROCE_PROVIDER_CHECK_FINDING_H

#include "object.h"

/* One of the calls that a finding involves. It is left out if it has neither site nor sleeper. */
struct call {
	const char *what;
	const struct site *site;
	pid_t sleeper;
};

struct finding {
	enum finding_kind kind;
	const struct object *object;
	struct call calls[CHECK_MAX_CALLS];
	uint64_t **tentative;	/* if not NULL, this gets what withdraw() needs */
	uint32_t id;
	int err;
};

#define FINDING(...)	(&(struct finding){ .kind = __VA_ARGS__ })
#define CALL(...)	{ .what = __VA_ARGS__ }

/* The text is one sentence, without its full stop. Returns false if the finding is ignored. */
__attribute__((format(printf, 2, 3)))
bool report(const struct finding *finding, const char *format, ...);

/* Takes a tentative finding back, if @tentative holds one, and returns whether it did. */
bool withdraw(uint64_t **tentative);

/*
 * Reports that @verb has failed, if the provider or the checker has left a reason in xroce_refusal.
 * Clears that. @object and @tentative may be NULL.
 */
void report_refusal(const char *verb, const struct object *object, uint64_t **tentative);

#endif
