// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "../fail.h"
#include "../json.h"
#include "../system.h"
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
		fprintf(stderr, "  %s", place->kind->name);
		if (place->stacks[0].depth)
			fprintf(stderr, " at %s", position_of(place->stacks[0].frames));
		fprintf(stderr, ", %" PRIu64 " time%s\n", count_of(place),
			PLURAL(count_of(place), "s"));
	}
	for (size_t i = 0; i < num_runs; i++)
		if (outcomes[i].status && outcomes[i].status != CHECK_EXIT_STATUS)
			fprintf(stderr, "  With seed %u, the program ended with status %d\n",
				outcomes[i].seed, outcomes[i].status);
	fflush(stderr);
}

static void stack_json(const struct stack *stack)
{
	json_open(NULL, '{');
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
		stack_json(&place->stacks[i]);
	json_close(']');
	json_close('}');
}

void print_json(const struct check_run *run, const struct outcome *outcomes, size_t num_runs)
{
	json_open(NULL, '{');
	json_open("findings", '[');
	for (const struct place *place = places; place < places + num_places; place++)
		if (place->printed)
			finding_json(place);
	json_close(']');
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
