// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "check.h"
#include "finding.h"

/* A finding that the command knows already. From then on, it is only counted. */
struct known {
	struct {
		uintptr_t kind;
		uintptr_t tentative;
		const struct site *sites[CHECK_MAX_CALLS];
	} key;
	struct check_answer answer;
};

static void *all_known;

static int compare_known(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(((struct known *)left)->key));
}

static void fill_in(struct check_finding *message, const struct finding *finding)
{
	message->secret = run->secret;
	message->kind = finding->kind;
	message->tentative = !!finding->tentative;
	message->id = finding->id;
	message->err = finding->err;
	if (finding->object)
		snprintf(message->object, sizeof(message->object), "%s",
			 name_of(finding->object).text);

	for (const struct call *call = finding->calls; call < finding->calls + CHECK_MAX_CALLS;
	     call++) {
		struct check_call *out = &message->calls[message->num_calls];

		if (!call->site && !call->sleeper)
			continue;
		message->num_calls++;
		snprintf(out->what, sizeof(out->what), "%s", call->what);
		out->sleeper = call->sleeper;
		if (call->site) {
			out->depth = call->site->depth;
			memcpy(out->frames, call->site->frames, sizeof(out->frames));
		}
	}
}

/* A process that has outlived the command prints what it has, since nobody else will. */
static struct check_answer send_finding(const struct check_finding *message)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct check_answer answer = {};

	if (fd < 0 ||
	    TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&run->socket, sizeof(run->socket))) ||
	    TEMP_FAILURE_RETRY(send(fd, message, sizeof(*message), MSG_NOSIGNAL)) < 0 ||
	    TEMP_FAILURE_RETRY(recv(fd, &answer, sizeof(answer), 0)) != sizeof(answer))
		fprintf(stderr, "xroce check: cannot deliver this finding: %s.\n", message->text);
	if (fd >= 0)
		close(fd);
	return answer;
}

bool report(const struct finding *finding, const char *format, ...)
{
	struct known wanted = { .key = { finding->kind, !!finding->tentative, {} } }, *known;
	pid_t victim = __atomic_load_n(&run->victim, __ATOMIC_RELAXED);
	uint64_t *count;

	/* A process whose peer was made to fail may lose that peer's objects at any moment. */
	if (victim && victim != getpid())
		return false;
	for (int i = 0; i < CHECK_MAX_CALLS; i++)
		wanted.key.sites[i] = finding->calls[i].site;
	known = tree_find(&all_known, &wanted, compare_known);
	if (!known) {
		struct check_finding message = {};
		va_list args;

		fill_in(&message, finding);
		va_start(args, format);
		vsnprintf(message.text, sizeof(message.text), format, args);
		va_end(args);
		known = allocate(sizeof(*known));
		*known = (struct known){ wanted.key, send_finding(&message) };
		tree_add(&all_known, known, compare_known);
	}

	if (finding->kind >= NUM_FINDING_KINDS)
		return false;
	count = &run->counts[known->answer.place % CHECK_MAX_PLACES];
	__atomic_add_fetch(count, 1, __ATOMIC_RELAXED);
	if (finding->tentative) {
		withdraw(finding->tentative);
		*finding->tentative = count;
	}
	return !known->answer.ignored;
}

bool withdraw(uint64_t **tentative)
{
	if (!*tentative)
		return false;
	__atomic_sub_fetch(*tentative, 1, __ATOMIC_RELAXED);
	*tentative = NULL;
	return true;
}

void xroce_check_limit(const char *format, ...)
{
	char text[sizeof(xroce_refusal)];
	va_list args;

	lock();
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	report(FINDING(DEVICE_LIMIT, NULL, { CALL("It was called", current_site()) }), "%s", text);
	unlock();
}

void report_refusal(const char *verb, const struct object *object, uint64_t **tentative)
{
	if (*xroce_refusal)
		report(FINDING(BAD_CALL, object, { CALL("It was called", current_site()) },
			       tentative),
		       "%s() failed: %s", verb, xroce_refusal);
	*xroce_refusal = '\0';
}
