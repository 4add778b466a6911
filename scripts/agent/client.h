/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The end of a session that stands in for the command. It passes on its own input, signals and
 * terminal size, and gives out the command's output.
 */
#ifndef XROCE_AGENT_CLIENT_H
#define XROCE_AGENT_CLIENT_H

#include <sys/types.h>

struct command {
	const char *host;
	unsigned int job;
	uid_t uid;
	gid_t gid;
	char **arguments;
};

/* Connects to the guest's router. Needs root. */
int connect_to_router(void);
/* Both return the exit status, or -1 if the other end was lost. */
int run_remotely(int socket, const struct command *command);
/* Sends an OPEN frame that the host answers by itself. */
int ask_host(int socket, const char *text);

#endif
