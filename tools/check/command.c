// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* `xroce check`: its options, its runs and its exit status. provider/check/ does the checking. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "../args.h"
#include "../commands.h"
#include "print.h"
#include "supervise.h"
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
	for (size_t i = 0; i < num_runs; i++)
		if (outcomes[i].status)
			return outcomes[i].status;
	return EXIT_SUCCESS;
}

static int run_all(char **command, uint32_t seed, uint32_t runs)
{
	struct check_run *run = open_run();
	struct outcome *outcomes = NULL;
	bool interrupted = false;
	size_t done;

	/* Each finding is written at once, so that the program's output does not split it. */
	setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
	for (done = 0; done < runs && !interrupted; done++) {
		outcomes = resize(outcomes, done + 1, sizeof(*outcomes));
		outcomes[done].seed = seed + done;
		run->seed = seed + done;
		outcomes[done].status = supervise(command, &interrupted);
	}
	print_summary(run, outcomes, done);
	if (options.json)
		print_json(run, outcomes, done);
	flush_output();
	return exit_status(outcomes, done);
}

void command_check(void)
{
	uint32_t seed = (time(NULL) * 1009 + getpid()) % 1000000, runs = 1;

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
		else
			break;
	}
	if (!runs)
		args_fail("--runs needs at least 1");
	exit(run_all(args_command(), seed, runs));
}
