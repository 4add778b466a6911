/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Turns the return addresses of a live process into functions, files and lines, with libdw. */
#ifndef XROCE_TOOLS_CHECK_STACK_H
#define XROCE_TOOLS_CHECK_STACK_H

#include <stddef.h>
#include <sys/types.h>

#include "../../provider/check/protocol.h"

/* Each text is allocated, or NULL if it is not known. */
struct frame {
	char *function;
	char *file;
	int line;
	char *module;
	uint64_t offset;	/* in the module, or else the address */
};

/* It begins where the program calls libibverbs, and ends with main(). */
struct stack {
	char *what;
	struct frame *frames;
	size_t depth;
};

/* Fills in one stack for each of the finding's calls. */
void resolve_stacks(pid_t pid, const struct check_finding *finding, struct stack *stacks);
void free_stack(struct stack *stack);

#endif
