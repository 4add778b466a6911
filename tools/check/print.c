// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "../fail.h"
#include "../json.h"
#include "../system.h"
#include "../text.h"
#include "print.h"

/* Paths and names come from the program's files, and must not steer a terminal. */
static char *tame(char *text)
{
	for (char *c = text; *c; c++)
		if (iscntrl((unsigned char)*c))
			*c = '?';
	return text;
}

static const char *from_here(const char *path)
{
	static char *here;
	size_t len;

	here = here ?: format("%s/", get_current_dir_name() ?: "");
	len = strlen(here);
	return len > 2 && !strncmp(path, here, len) ? path + len : path;
}

char *position_of(const struct frame *frame)
{
	if (frame->file)
		return tame(format("%s:%d", from_here(frame->file), frame->line));
	return tame(format("%s+%#" PRIx64, frame->module ? basename(frame->module) : "",
			   frame->offset));
}

static void print_stack(const struct stack *stack)
{
	fprintf(stderr, "  %s%s\n", stack->what, stack->depth ? " at:" : ".");
	for (const struct frame *frame = stack->frames; frame < stack->frames + stack->depth;
	     frame++) {
		char *function = tame(format("%s", frame->function ?: "?"));
		char *position = position_of(frame);

		fprintf(stderr, "    %-24s %s\n", function, position);
		free(function);
		free(position);
	}
}

void print_finding(const struct place *place)
{
	fprintf(stderr, "\nxroce check: %s in pid %d (%s), with seed %u\n  %s\n", place->kind->name,
		place->pid, place->program, place->seed, tame(place->text));
	if (*place->object)
		fprintf(stderr, "  Object: %s\n", tame(place->object));
	for (size_t i = 0; i < place->num_stacks; i++)
		print_stack(&place->stacks[i]);
	fprintf(stderr, "  To mend it: %s\n\n", place->kind->mend);
	fflush(stderr);
}

static const char * const reactions[] = {
	[NOT_TRIED] = "not-tried", [NOT_REACHED] = "not-reached", [COPED] = "coped",
	[WENT_ON] = "went-on", [CRASHED] = "crashed", [HUNG] = "hung",
};

static char *place_of(const struct stack *stack)
{
	return stack->depth ? format(" at %s", position_of(stack->frames)) : "";
}

void print_reaction(const struct call *call, double seconds)
{
	fprintf(stderr, "\nxroce check: %s after %s() failed with %s\n  ",
		reactions[call->reaction], tame(call->text), errno_name(call->err));
	if (call->reaction == CRASHED)
		fprintf(stderr, "The process %sgot SIG%s.\n",
			call->at_null ? "used a null pointer, and " : "",
			sigabbrev_np(call->signal) ?: "?");
	else if (call->reaction == HUNG)
		fprintf(stderr, "The process was still running %.0f s later.\n", seconds);
	else
		fprintf(stderr, "The process went on to the finding %s%s: %s\n",
			call->mistake->kind->name, place_of(call->mistake->stacks),
			call->mistake->text);
	print_stack(&call->stack);
	fprintf(stderr, "  To see it again: xroce check --fail %08x -- PROGRAM\n\n", call->id);
	fflush(stderr);
}

static void print_calls(void)
{
	size_t counts[HUNG + 1] = {};

	for (size_t i = 0; i < limit_calls.count; i++)
		fprintf(stderr, "  A call%s has run into a limit: %s\n",
			place_of(&limit_calls.call[i].stack), tame(limit_calls.call[i].text));
	for (size_t i = 0; i < control_calls.count; i++)
		counts[control_calls.call[i].reaction]++;
	if (counts[NOT_TRIED] == control_calls.count)
		return;
	fprintf(stderr, "xroce check: of %zu control calls that were made to fail, ",
		control_calls.count - counts[NOT_TRIED] - counts[NOT_REACHED]);
	fprintf(stderr, "%zu coped, %zu crashed, %zu hung and %zu went on\n", counts[COPED],
		counts[CRASHED], counts[HUNG], counts[WENT_ON]);
	for (size_t i = 0; i < control_calls.count; i++) {
		const struct call *call = &control_calls.call[i];

		if (is_mishandled(call) || call->reaction == NOT_REACHED)
			fprintf(stderr, "  %08x %-11s %s()%s\n", call->id,
				reactions[call->reaction], tame(call->text),
				place_of(&call->stack));
	}
	if (control_calls.count == CHECK_MAX_PLACES)
		fprintf(stderr, "  No more than the first %d are tried.\n", CHECK_MAX_PLACES);
}

/* A process may have been killed between its finding and the count. */
static uint64_t count_of(const struct place *place)
{
	return *place->count ?: 1;
}

static size_t count_places(bool ignored)
{
	size_t count = 0;

	for (const struct place *place = places; place < places + num_places; place++)
		count += ignored ? place->ignored && *place->count : place->printed;
	return count;
}

#define PLURAL(number, ending)	({ uint64_t n_ = (number); n_ == 1 ? "" : (ending); })

static void print_totals(const struct check_run *run, const struct outcome *outcomes,
			 size_t num_runs)
{
	size_t found = count_places(false), ignored = count_places(true);

	fprintf(stderr, "xroce check: %zu finding%s", found, PLURAL(found, "s"));
	if (ignored)
		fprintf(stderr, " (and %zu ignored)", ignored);
	fprintf(stderr, " in %" PRIu64 " process%s and %" PRIu64 " work request%s, with seed%s %u",
		run->processes, PLURAL(run->processes, "es"), run->requests,
		PLURAL(run->requests, "s"), PLURAL(num_runs, "s"), outcomes[0].seed);
	if (num_runs > 1)
		fprintf(stderr, " to %u", outcomes[num_runs - 1].seed);
	fputc('\n', stderr);
}

void print_summary(const struct check_run *run, const struct outcome *outcomes, size_t num_runs)
{
	if (run->processes)
		print_totals(run, outcomes, num_runs);
	else
		fputs("xroce check: nothing was checked: no process opened an xroce device with "
		      CHECK_VARIABLE " in its environment\n", stderr);

	for (const struct place *place = places; place < places + num_places; place++) {
		if (!place->printed)
			continue;
		fprintf(stderr, "  %s%s, %" PRIu64 " time%s\n", place->kind->name,
			place_of(place->stacks), count_of(place), PLURAL(count_of(place), "s"));
	}
	for (size_t i = 0; i < num_runs; i++)
		if (outcomes[i].status && outcomes[i].status != CHECK_EXIT_STATUS)
			fprintf(stderr, "  With seed %u, the program ended with status %d\n",
				outcomes[i].seed, outcomes[i].status);
	print_calls();
	fflush(stderr);
}

static void stack_json(const char *key, const struct stack *stack)
{
	json_open(key, '{');
	json_text("what", stack->what);
	json_open("frames", '[');
	for (const struct frame *frame = stack->frames; frame < stack->frames + stack->depth;
	     frame++) {
		json_open(NULL, '{');
		if (frame->function)
			json_text("function", frame->function);
		if (frame->file) {
			json_text("file", frame->file);
			json_number("line", frame->line);
		}
		if (frame->module)
			json_text("module", frame->module);
		json_number("offset", frame->offset);
		json_close('}');
	}
	json_close(']');
	json_close('}');
}

static void finding_json(const struct place *place)
{
	json_open(NULL, '{');
	json_text("name", place->kind->name);
	json_text("message", place->text);
	if (*place->object)
		json_text("object", place->object);
	json_text("mend", place->kind->mend);
	json_number("count", count_of(place));
	json_number("seed", place->seed);
	json_number("pid", place->pid);
	json_text("comm", place->program);
	json_open("calls", '[');
	for (size_t i = 0; i < place->num_stacks; i++)
		stack_json(NULL, &place->stacks[i]);
	json_close(']');
	json_close('}');
}

static void calls_json(void)
{
	json_open("limits", '[');
	for (size_t i = 0; i < limit_calls.count; i++) {
		json_open(NULL, '{');
		json_text("message", limit_calls.call[i].text);
		stack_json("call", &limit_calls.call[i].stack);
		json_close('}');
	}
	json_close(']');
	json_open("failures", '[');
	for (size_t i = 0; i < control_calls.count; i++) {
		const struct call *call = &control_calls.call[i];

		json_open(NULL, '{');
		json_text("id", format("%08x", call->id));
		json_text("verb", call->text);
		json_text("errno", errno_name(call->err));
		json_text("reaction", reactions[call->reaction]);
		if (call->signal)
			json_number("signal", call->signal);
		if (call->mistake)
			json_text("finding", call->mistake->kind->name);
		stack_json("call", &call->stack);
		json_close('}');
	}
	json_close(']');
}

void print_json(const struct check_run *run, const struct outcome *outcomes, size_t num_runs)
{
	json_open(NULL, '{');
	json_open("findings", '[');
	for (const struct place *place = places; place < places + num_places; place++)
		if (place->printed)
			finding_json(place);
	json_close(']');
	calls_json();
	json_number("ignored", count_places(true));
	json_number("processes", run->processes);
	json_number("requests", run->requests);
	json_open("runs", '[');
	for (size_t i = 0; i < num_runs; i++) {
		json_open(NULL, '{');
		json_number("seed", outcomes[i].seed);
		json_number("status", outcomes[i].status);
		json_close('}');
	}
	json_close(']');
	json_close('}');
}
