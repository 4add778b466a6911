// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../fail.h"
#include "../system.h"
#include "calls.h"
#include "fail_each.h"
#include "print.h"
#include "suppress.h"

#define LEAST_PATIENCE	5
#define LONE_PATIENCE	60	/* without a run to go by */
/* The victim's peers get this long to end by themselves, and as long again after SIGTERM. */
#define GRACE		1

struct attempt {
	pid_t child;
	int status;
	bool child_ended;
	bool interrupted;
};

static double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

/* Orphans become the tool's children. Returns whether any is left. */
static bool reap(struct attempt *attempt)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid == attempt->child) {
			attempt->status = status;
			attempt->child_ended = true;
		}
	}
	return !pid;
}

static bool victim_is_running(void)
{
	return victim_fd >= 0 && !poll(&(struct pollfd){ victim_fd, POLLIN, 0 }, 1, 0);
}

static void signal_children(int number)
{
	char *list = read_file(format("/proc/self/task/%d/children", getpid())), *end;

	for (pid_t pid; (pid = strtol(list, &end, 10)) > 0; list = end)
		kill(pid, number);
}

static void end_all(struct attempt *attempt)
{
	double start = seconds_now();
	bool asked = false;

	while (reap(attempt) && seconds_now() < start + 10 * GRACE) {
		if (seconds_now() > start + 2 * GRACE) {
			signal_children(SIGKILL);
		} else if (!asked && seconds_now() > start + GRACE) {
			signal_children(SIGTERM);
			asked = true;
		}
		serve(0, TICK_MS, &attempt->interrupted);
	}
}

static const struct place *new_mistake(const uint64_t *before, size_t known)
{
	for (size_t i = 0; i < num_places; i++)
		if (!places[i].ignored && !places[i].without_failure &&
		    *places[i].count > (i < known ? before[i] : 0))
			return &places[i];
	return NULL;
}

/* Runs the program until the victim has ended, or has had its time. Returns whether it has hung. */
static bool run_once(struct attempt *attempt, char **command, bool quiet, double seconds)
{
	double deadline = seconds_now() + seconds;
	bool failed = false;

	attempt->child = spawn(command, quiet);
	while (reap(attempt) && !attempt->interrupted) {
		if (!failed && victim_fd >= 0)
			deadline = seconds_now() + seconds;
		failed = victim_fd >= 0;
		if (failed && !victim_is_running())
			break;
		if (seconds_now() > deadline)
			return failed;
		serve(attempt->child_ended ? 0 : attempt->child, TICK_MS, &attempt->interrupted);
	}
	return false;
}

static bool destroys(const struct call *call)
{
	return call && (!strncmp(call->text, "ibv_de", 6) || !strcmp(call->text, "ibv_free_dm") ||
			!strcmp(call->text, "ibv_close_xrcd"));
}

static struct attempt try(struct check_run *run, char **command, uint32_t id, bool quiet,
			  double seconds)
{
	static uint64_t before[CHECK_MAX_PLACES];
	struct attempt attempt = {};
	size_t known = num_places;
	struct call *call;
	bool hung;

	memcpy(before, run->counts, sizeof(before));
	run->fail_at = id;
	run->victim = 0;
	run->victims_signal = 0;
	victim_fd = -1;
	/* An object that could not be destroyed keeps its parents busy, which is nobody's fault. */
	excuse(OBJECT_IN_USE, !find_control_call(id) || destroys(find_control_call(id)));
	hung = run_once(&attempt, command, quiet, seconds);
	if (hung)
		kill(victim_pid, SIGKILL);
	end_all(&attempt);
	settle_findings(run);

	call = find_control_call(id);
	if (!call || attempt.interrupted)
		return attempt;
	call->signal = run->victims_signal;
	call->at_null = call->signal && run->crashed_at_null;
	call->mistake = new_mistake(before, known);
	call->reaction = victim_fd < 0 ? NOT_REACHED : call->signal ? CRASHED : hung ? HUNG :
			 call->mistake ? WENT_ON : COPED;
	if (is_mishandled(call))
		print_reaction(call, seconds);
	close(victim_fd);
	return attempt;
}

int fail_one(struct check_run *run, char **command, double seconds, uint32_t id)
{
	struct attempt attempt;

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	attempt = try(run, command, id, false, seconds ?: LONE_PATIENCE);
	if (!find_control_call(id))
		fail("the program made no call %08x: rebuilding changes the numbers", id);
	return shell_status(attempt.status);
}

int fail_each(struct check_run *run, char **command, double seconds)
{
	double start = seconds_now();
	struct attempt attempt = {};
	int status;

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	run->list_calls = true;
	status = supervise(command, &attempt.interrupted);
	run->list_calls = false;
	seconds = seconds ?: LEAST_PATIENCE + 2 * (seconds_now() - start);
	end_all(&attempt);
	if (status && !attempt.interrupted)
		fputs("xroce check: the program fails as it is, so no call is made to fail\n",
		      stderr);
	if (status)
		return status;

	for (size_t i = 0; i < num_places; i++)
		places[i].without_failure = *places[i].count;
	for (size_t i = 0; i < control_calls.count && !attempt.interrupted; i++)
		attempt = try(run, command, control_calls.call[i].id, true, seconds);
	return attempt.interrupted ? 128 + SIGINT : 0;
}
