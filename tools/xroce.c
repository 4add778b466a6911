// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The xroce command: what `rdma` cannot do for this driver. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "args.h"
#include "commands.h"

static const struct {
	const char *name;
	void (*run)(void);
} commands[] = {
	{ "add", command_add },
	{ "port", command_port },
	{ "migrate", command_migrate },
	{ "wait", command_wait },
	{ "backup", command_backup },
};

static int usage(FILE *out)
{
	fputs("Usage: xroce add DEVICE INTERFACE [INTERFACE...]\n"
	      "       xroce port DEVICE/PORT { down | up | attach INTERFACE }\n"
	      "       xroce migrate DEVICE QPN\n"
	      "       xroce wait DEVICE [QPN] armed [timeout SECONDS]\n"
	      "       xroce backup add DEVICE PEER via ADDRESS port PORT [from ADDRESS]\n"
	      "       xroce backup del DEVICE PEER\n"
	      "       xroce backup show [DEVICE]\n"
	      "       xroce help\n"
	      "\n"
	      "add      makes an RDMA device with one port for each interface, up to four.\n"
	      "         Remove it with: rdma link del DEVICE\n"
	      "port     takes a port down or up for RDMA only, or replaces its lost interface.\n"
	      "migrate  moves an armed QP to its alternate path.\n"
	      "wait     returns once the QP, or every QP with an alternate path, is armed.\n"
	      "backup   gives every reliable connection to PEER a second path, to the peer's\n"
	      "         other ADDRESS. Do it on both hosts.\n", out);
	return out == stdout ? EXIT_SUCCESS : EXIT_USAGE;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return usage(stderr);
	if (!strcmp(argv[1], "help"))
		return usage(stdout);
	for (int i = 1; i < argc; i++)
		if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h"))
			return usage(stdout);

	args_init(argv + 1);
	for (size_t i = 0; i < sizeof(commands) / sizeof(commands[0]); i++) {
		if (args_match(commands[i].name)) {
			commands[i].run();
			return EXIT_SUCCESS;
		}
	}
	args_fail("there is no command '%s'", argv[1]);
}
