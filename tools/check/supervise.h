/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Runs the program, and takes the findings of its processes. */
#ifndef XROCE_TOOLS_CHECK_SUPERVISE_H
#define XROCE_TOOLS_CHECK_SUPERVISE_H

#include <stdbool.h>

#include "../../provider/check/protocol.h"

/* Makes the run's file and socket, which go at exit, and names them in the environment. */
struct check_run *open_run(void);
/* Returns the program's status, as a shell gives it. A signal to the tool sets @interrupted. */
int supervise(char **command, bool *interrupted);

#endif
