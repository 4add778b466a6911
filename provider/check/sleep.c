// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <poll.h>
#include <unistd.h>

#include "completion.h"
#include "sleep.h"
#include "threads.h"
#include "timer.h"

#define FIRST_LOOK	(2 * MSEC)
#define OBSERVATION	(30 * MSEC)
#define LONGEST_PAUSE	(250 * MSEC)
#define PATROL_PAUSE	(500 * MSEC)

static LIST_HEAD(, checked_cq) suspects, patrolled;
static uint64_t next_patrol;

void acquit(struct checked_cq *cq, uint32_t count)
{
	if (cq->unannounced && count >= cq->unannounced)
		LIST_REMOVE(cq, suspect_link);
	cq->unannounced -= count < cq->unannounced ? count : cq->unannounced;
}

void suspect(struct checked_cq *cq, uint32_t count, const struct site *site)
{
	acquit(cq, UINT32_MAX);
	if (!count)
		return;
	LIST_INSERT_HEAD(&suspects, cq, suspect_link);
	cq->unannounced = count;
	cq->armed_by = site;
	cq->armer = this_thread();
	cq->armed_at = now();
	cq->look_at = cq->armed_at + FIRST_LOOK;
	wake_at(cq->look_at);
}

bool under_observation(const struct checked_cq *cq)
{
	return cq->unannounced && now() < cq->armed_at + OBSERVATION;
}

/* Where several threads share the work, one may sleep while another is about to poll. */
static pid_t find_culprit(const struct checked_cq *cq, uint64_t time)
{
	struct pollfd channel = { .fd = cq->channel_fd, .events = POLLIN };
	pid_t sleeper = find_sleeper(cq->channel_fd, cq->armer);

	if (!sleeper || poll(&channel, 1, 0))
		return 0;
	if (sleeper == cq->armer && (cq->poller == sleeper || count_threads() == 1))
		return sleeper;
	return time > cq->armed_at + PATIENCE && time > cq->polled_at + PATIENCE ? sleeper : 0;
}

static void look_at(struct checked_cq *cq, uint64_t time)
{
	const struct request *first = TAILQ_FIRST(&cq->visible);
	pid_t sleeper = first ? find_culprit(cq, time) : 0;
	uint64_t age = time - cq->armed_at;

	cq->look_at = time + (age < LONGEST_PAUSE ? age : LONGEST_PAUSE);
	if (!sleeper) {
		announce(cq);
		return;
	}
	report(FINDING(MISSED_COMPLETION, &cq->object, {
			CALL("The CQ was armed", cq->armed_by),
			CALL("The thread went to sleep", .sleeper = sleeper),
			CALL("The request was posted", first->site),
		}),
	       "A thread sleeps on a CQ that holds the completion of this %s, which came before the CQ was armed and so brings no event",
	       noun_of(first));
	/* Some adapters raise an event all the same. That lets the program go on. */
	raise_event(cq);
}

void start_patrolling(struct checked_cq *cq)
{
	if (LIST_EMPTY(&patrolled))
		next_patrol = now() + PATROL_PAUSE;
	LIST_INSERT_HEAD(&patrolled, cq, patrol_link);
	cq->patrolled = true;
	wake_at(next_patrol);
}

void stop_patrolling(struct checked_cq *cq)
{
	if (cq->patrolled)
		LIST_REMOVE(cq, patrol_link);
	cq->patrolled = false;
}

static bool channel_is_armed(int fd)
{
	const struct checked_cq *cq;

	LIST_FOREACH(cq, &patrolled, patrol_link)
		if (cq->armed && cq->channel_fd == fd)
			return true;
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0);
}

/* Only the thread that would poll counts. Another may well sleep while the CQ is being polled. */
static void look_at_unarmed(struct checked_cq *cq, uint64_t time)
{
	pid_t sleeper = cq->poller ?: getpid();

	if (cq->armed || cq->object.dying || time < cq->polled_at + PATROL_PAUSE)
		return;
	drain(cq);
	if (!cq->count || channel_is_armed(cq->channel_fd) ||
	    !is_reading(sleeper, cq->channel_fd) ||
	    (count_threads() > 1 && (!cq->poller || time < cq->polled_at + PATIENCE)))
		return;
	report(FINDING(MISSED_COMPLETION, &cq->object, {
			CALL("The thread went to sleep", .sleeper = sleeper),
			CALL("The last event was got", cq->got_comp_event),
			CALL("The CQ was made", cq->object.created),
		}),
	       "A thread sleeps on a CQ that holds a completion but is not armed, since an arming lasts for one event");
	reveal(cq, true);
	raise_event(cq);
}

void look_for_sleepers(void)
{
	struct checked_cq *cq, *next;
	uint64_t time = now();

	for (cq = LIST_FIRST(&suspects); cq; cq = next) {
		next = LIST_NEXT(cq, suspect_link);
		if (time >= cq->look_at)
			look_at(cq, time);
		if (cq->unannounced)
			wake_at(cq->look_at);
	}

	if (time >= next_patrol) {
		LIST_FOREACH(cq, &patrolled, patrol_link)
			look_at_unarmed(cq, time);
		next_patrol = time + PATROL_PAUSE;
	}
	if (!LIST_EMPTY(&patrolled))
		wake_at(next_patrol);
}
