// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* `xroce check`: its options, its runs and its exit status. provider/check/ does the checking. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "../args.h"
#include "../commands.h"
#include "fail_each.h"
#include "print.h"
#include "suppress.h"

static void list_kinds(void)
{
	for (int kind = 0; kind < NUM_FINDING_KINDS; kind++)
		printf("%-20s %s\n", catalog[kind].name, catalog[kind].mend);
}

static int exit_status(const struct outcome *outcomes, size_t num_runs)
{
	for (size_t i = 0; i < num_places; i++)
		if (places[i].printed)
			return CHECK_EXIT_STATUS;
	for (size_t i = 0; i < control_calls.count; i++)
		if (is_mishandled(&control_calls.call[i]))
			return CHECK_EXIT_STATUS;
	for (size_t i = 0; i < num_runs; i++)
		if (outcomes[i].status)
			return outcomes[i].status;
	return EXIT_SUCCESS;
}

static int finish(const struct check_run *run, const struct outcome *outcomes, size_t num_runs)
{
	print_summary(run, outcomes, num_runs);
	if (options.json)
		print_json(run, outcomes, num_runs);
	flush_output();
	return exit_status(outcomes, num_runs);
}

static int run_all(struct check_run *run, char **command, uint32_t seed, uint32_t runs)
{
	struct outcome *outcomes = NULL;
	bool interrupted = false;
	size_t done;

	for (done = 0; done < runs && !interrupted; done++) {
		outcomes = resize(outcomes, done + 1, sizeof(*outcomes));
		outcomes[done].seed = seed + done;
		run->seed = seed + done;
		outcomes[done].status = supervise(command, &interrupted);
	}
	return finish(run, outcomes, done);
}

static uint32_t read_call_id(void)
{
	char *word = args_word("the call to fail"), *end;
	unsigned long id = strtoul(word, &end, 16);

	if (!id || id > UINT32_MAX || *end)
		args_fail("'%s' is not a call's number, such as --fail-each prints", word);
	return id;
}

void command_check(void)
{
	uint32_t seed = (time(NULL) * 1009 + getpid()) % 1000000, runs = 1, id = 0;
	struct outcome outcome;
	struct check_run *run;
	double seconds = 0;
	bool each = false;
	char **command;

	if (args_match("--list")) {
		args_end();
		list_kinds();
		return;
	}
	for (;;) {
		if (args_option("seed"))
			seed = args_number("a seed");
		else if (args_option("runs"))
			runs = args_number("a number of runs");
		else if (args_option("ignore"))
			ignore_names(args_word("the name to ignore"));
		else if (args_option("suppressions"))
			read_suppressions(args_word("the suppression file"));
		else if (args_match("--fail-each"))
			each = true;
		else if (args_option("fail"))
			id = read_call_id();
		else if (args_option("timeout"))
			seconds = args_seconds("the timeout");
		else
			break;
	}
	if (!runs)
		args_fail("--runs needs at least 1");
	if ((each && id) || (runs > 1 && (each || id)))
		args_fail("--runs, --fail-each and --fail do not go together");
	if (seconds && !each && !id)
		args_fail("--timeout needs --fail-each or --fail");
	command = args_command();
	run = open_run();
	/* Each finding is written at once, so that the program's output does not split it. */
	setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
	if (!each && !id)
		exit(run_all(run, command, seed, runs));

	run->seed = seed;
	outcome.seed = seed;
	outcome.status = each ? fail_each(run, command, seconds) :
				fail_one(run, command, seconds, id);
	exit(finish(run, &outcome, 1));
}
