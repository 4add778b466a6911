// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The xroce command: what `rdma` cannot do for this driver. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "args.h"
#include "commands.h"

static const struct command {
	const char *name;
	void (*run)(void);
	const char *forms;
	const char *purpose;
} commands[] = {
	{ "check", command_check,
	  "xroce check [--seed N] [--runs N] [--ignore NAME] [--suppressions FILE]\n"
	  "            [{ --fail-each | --fail CALL } [--timeout SECONDS]]\n"
	  "            -- PROGRAM [ARGUMENT...]\n"
	  "xroce check --list\n",
	  "runs a program on the worst adapter that the verbs allow, and names its\n"
	  "mistakes. The exit status is 66 if there was one. With --fail-each, it\n"
	  "runs it again for each call of a control verb, which then fails.\n" },
	{ "status", command_status,
	  "xroce status [DEVICE[/PORT] [qp QPN]] [pid PID]\n",
	  "shows ports, processes and their objects. Lines with a ! name a problem.\n" },
	{ "watch", command_watch,
	  "xroce watch [DEVICE[/PORT] [qp QPN]]\n",
	  "prints events, changes of state and migrations as they happen.\n" },
	{ "inject", command_inject,
	  "xroce inject TARGET { drop | duplicate | corrupt | mark | delay TIME } [WHICH] [WHEN]\n"
	  "xroce inject TARGET rnr [WHICH] [WHEN]\n"
	  "xroce inject TARGET cut [WHICH] [after N]\n"
	  "xroce inject TARGET complete STATUS [WHICH] [WHEN]\n"
	  "xroce inject TARGET fail VERB ERRNO [WHEN]\n"
	  "xroce inject DEVICE[/PORT] speed GBITS\n"
	  "xroce inject DEVICE [qp QPN | cq CQN | srq SRQN] fail\n"
	  "xroce inject clear [TARGET]\n"
	  "xroce inject show [DEVICE]\n"
	  "  TARGET: DEVICE[/PORT] [qp QPN] [label TEXT] [pid PID]\n"
	  "  WHICH:  [in | out] [opcode OPCODE] [peer ADDRESS]\n"
	  "  WHEN:   [after N] [count N] [share PERCENT% [seed N]]\n",
	  "adds an injection rule, or makes an object fail. Without a count or a\n"
	  "share, a rule hits every packet sent, every request or every call.\n" },
	{ "add", command_add,
	  "xroce add DEVICE INTERFACE [INTERFACE...] [like PROFILE] [SETTING VALUE]...\n",
	  "makes an RDMA device with one port for each interface, up to four.\n"
	  "Remove it with: rdma link del DEVICE\n" },
	{ "port", command_port,
	  "xroce port DEVICE/PORT { down | up | attach INTERFACE }\n",
	  "takes a port down or up for RDMA only, or replaces its lost interface.\n" },
	{ "profile", command_profile,
	  "xroce profile [PROFILE [SETTING VALUE]...]\n",
	  "lists the built-in profiles, or prints what a device like one would have.\n"
	  "PROFILE may be a file, even of `ibv_devinfo -v`. -d prints the sources.\n" },
	{ "migrate", command_migrate,
	  "xroce migrate DEVICE QPN\n",
	  "moves an armed QP to its alternate path (APM).\n" },
	{ "wait", command_wait,
	  "xroce wait DEVICE [QPN] armed [timeout SECONDS]\n",
	  "returns once the QP, or every QP with a second path, would survive a cut.\n" },
	{ "backup", command_backup,
	  "xroce backup add DEVICE auto [balance]\n"
	  "xroce backup add DEVICE PEER via ADDRESS port PORT [from ADDRESS] [balance]\n"
	  "xroce backup del DEVICE { auto | PEER }\n"
	  "xroce backup show [DEVICE]\n",
	  "lets all traffic to other xroce devices, or to PEER, survive a cut link.\n"
	  "Do it on both hosts. With balance, connections use all working paths.\n" },
	{ "doctor", command_doctor,
	  "xroce doctor\n",
	  "says why a device is missing or will not connect, and how to mend it.\n" },
};

#define END_OF_COMMANDS (commands + sizeof(commands) / sizeof(commands[0]))

static void print_lines(FILE *out, int width, const char *heading, const char *lines)
{
	for (int len; *lines; lines += len, heading = "") {
		len = strcspn(lines, "\n") + 1;
		fprintf(out, "%-*s%.*s", width, heading, len, lines);
	}
}

/* Prints the usage of one command, or of all if @only is NULL. */
static int usage(FILE *out, const struct command *only)
{
	const struct command *first = only ?: commands, *end = only ? only + 1 : END_OF_COMMANDS;

	for (const struct command *command = first; command < end; command++)
		print_lines(out, 7, command == first ? "Usage:" : "", command->forms);
	fputc('\n', out);
	for (const struct command *command = first; command < end; command++)
		print_lines(out, 9, command->name, command->purpose);
	fputs("\nOptions: -j[son], -p[retty], -d[etails], -h[elp], -V[ersion]. See xroce(8).\n",
	      out);
	return out == stdout ? EXIT_SUCCESS : EXIT_USAGE;
}

/* Any beginning of a name will do, if no other name has it. A lone p is port. */
static const struct command *read_command(void)
{
	const struct command *command, *found = NULL;
	const char *word = args_word("the command");

	for (command = commands; *word && command < END_OF_COMMANDS; command++) {
		if (strncmp(command->name, word, strlen(word)))
			continue;
		if (found && found->run == command_port)
			break;
		if (found)
			args_fail("'%s' may be '%s' or '%s'", word, found->name, command->name);
		found = command;
	}
	if (!found)
		args_fail("there is no %s '%s'", *word == '-' ? "option" : "command", word);
	return found;
}

int main(int argc, char **argv)
{
	const struct command *command;

	args_init(argv + !!argc, "check");
	if (options.version)
		return puts("xroce " XROCE_VERSION) < 0;
	if (args_match("help") || options.help)
		return usage(stdout, args_left() ? read_command() : NULL);
	if (!args_left())
		return usage(stderr, NULL);

	command = read_command();
	/* `xroce add help eth0` makes a device of that name. */
	if (argc == 3 && args_next_is("help"))
		return usage(stdout, command);
	command->run();
	flush_output();
	return EXIT_SUCCESS;
}
