// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* on HOST COMMAND...: runs a command on one of a guest's hosts, or on another machine. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client.h"
#include "host.h"
#include "system.h"
#include "view.h"

#define MACHINE_LOST	255	/* as with ssh */

/* The C library hides some variables from a program that is set-user-ID, as this one is. */
static void restore_environment(void)
{
	FILE *file = fopen("/proc/self/environ", "re");
	char *strings;
	size_t length;
	FILE *copy = open_memstream(&strings, &length);
	int byte;

	if (!file || !copy)
		err(RIG_FAILED, "cannot read the environment");
	while ((byte = getc(file)) != EOF)
		putc(byte, copy);
	must(fclose(copy));
	environ = split_strings(strings, length);
}

static unsigned int own_job(void)
{
	char number[16] = {};

	must(readlink(JOB_LINK, number, sizeof(number) - 1));
	return atoi(number);
}

static int run_on_machine(const char *name, char **arguments)
{
	int socket = connect_to_router(), status;

	must(setuid(getuid()));
	status = run_remotely(socket, &(struct command){
		name, own_job(), getuid(), getgid(), arguments,
	});
	if (status < 0)
		errx(MACHINE_LOST, "machine %s has stopped", name);
	return status;
}

int main(int argc, char **argv)
{
	char own[HOST_NAME_MAX + 1];

	if (argc < 3)
		errx(2, "usage: on HOST COMMAND...");
	restore_environment();
	must(gethostname(own, sizeof(own)));
	if (!access(HOSTS, F_OK))
		enter_host(argv[1]);
	else if (strcmp(argv[1], own))
		return run_on_machine(argv[1], argv + 2);
	must(setuid(getuid()));
	execute(argv + 2);
}
