// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>
#include <unistd.h>

#include "acks.h"
#include "finding.h"
#include "schedule.h"
#include "threads.h"

static int32_t missing(const uint32_t *acked, uint32_t got)
{
	return got - __atomic_load_n(acked, __ATOMIC_RELAXED);
}

void await_acks(const struct object *object, const char *verb, const uint32_t *acked, uint32_t got,
		const struct site *event, const char *ack_verb)
{
	uint64_t end = now() + PATIENCE;
	bool alone;

	/* An object that is in use is not destroyed, so nothing waits. */
	if (missing(acked, got) <= 0 || find_user(object, NULL))
		return;
	do {
		sleep_unlocked(MSEC);
		alone = count_threads() == 1;
		if (missing(acked, got) <= 0)
			return;
	} while (!alone && now() < end);

	if (!report(FINDING(UNACKED_EVENTS, object, {
			CALL("It was called", current_site()),
			CALL("The last event was got", event),
		    }),
		    "%s() would wait for ever, because %d of the %u events that were got had no %s()",
		    verb, missing(acked, got), got, ack_verb))
		return;
	/* Another thread may hold the lock of a stream, or the program's own. */
	fflush_unlocked(stdout);
	_exit(CHECK_EXIT_STATUS);
}
