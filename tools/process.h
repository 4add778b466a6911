/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What /proc says of a process. */
#ifndef XROCE_TOOLS_PROCESS_H
#define XROCE_TOOLS_PROCESS_H

#include <stdint.h>

struct process {
	uint32_t asked;
	uint32_t pid;		/* of the whole process, if a thread was asked for */
	char comm[64];		/* printable; empty if it has gone or is hidden */
};

/* Remembers each answer. */
const struct process *find_process(uint32_t pid);
/* Reads /proc again, since a PID may be reused. A process that has gone keeps its name. */
void refresh_process(uint32_t pid);

#endif
