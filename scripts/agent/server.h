/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The end of a session that runs the command. */
#ifndef XROCE_AGENT_SERVER_H
#define XROCE_AGENT_SERVER_H

#include "frame.h"

/* Does what the OPEN frame @first asks for. Returns an exit status for this process. */
int serve(int socket, const struct frame *first);

#endif
