/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Runs the program, and takes the findings of its processes. */
#ifndef XROCE_TOOLS_CHECK_SUPERVISE_H
#define XROCE_TOOLS_CHECK_SUPERVISE_H

#include <stdbool.h>
#include <sys/types.h>

#include "../../provider/check/protocol.h"

/* Makes the run's file and socket, which go at exit, and names them in the environment. */
struct check_run *open_run(void);
/* Returns the program's status, as a shell gives it. A signal to the tool sets @interrupted. */
int supervise(char **command, bool *interrupted);

/* The rest are the parts of supervise(). */

#define TICK_MS	20

/* If it is @quiet, the program has no input, and its output is lost. */
pid_t spawn(char **command, bool quiet);
/* Waits for a finding or a signal, and passes that to @child unless it is 0. */
void serve(pid_t child, int timeout, bool *interrupted);
int shell_status(int wait_status);

#endif
