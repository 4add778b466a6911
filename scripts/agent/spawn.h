/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Starts a request's command, as the leader of a session and a process group. */
#ifndef XROCE_AGENT_SPAWN_H
#define XROCE_AGENT_SPAWN_H

#include <sys/types.h>

#include "frame.h"

/*
 * @length includes the request's strings. @streams gets the other ends of the command's three,
 * which do not block. If two outputs share a terminal, the second gets -1.
 */
pid_t spawn(struct request *request, size_t length, unsigned int job, int streams[3]);

#endif
