// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

#include "fail.h"
#include "process.h"

static void *known;

static int compare(const void *a, const void *b)
{
	uint32_t x = ((const struct process *)a)->asked, y = ((const struct process *)b)->asked;

	return (x > y) - (x < y);
}

static void read_status(struct process *process)
{
	char line[128];
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%u/status", process->asked);
	file = fopen(line, "r");
	if (!file)
		return;
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "Name:\t%63[^\n]", process->comm) != 1 &&
		    sscanf(line, "Tgid:\t%u", &process->pid) == 1)
			break;
	}
	fclose(file);
	for (char *c = process->comm; *c; c++)
		if (!isprint((unsigned char)*c))
			*c = '?';
}

static struct process *remember(uint32_t pid)
{
	struct process *process = resize(NULL, 1, sizeof(*process));

	*process = (struct process){ .asked = pid, .pid = pid };
	if (!tsearch(process, &known, compare))
		fail("out of memory");
	return process;
}

static struct process *recall(uint32_t pid)
{
	struct process **found = tfind(&(struct process){ .asked = pid }, &known, compare);

	return found ? *found : NULL;
}

void refresh_process(uint32_t pid)
{
	read_status(recall(pid) ?: remember(pid));
}

const struct process *find_process(uint32_t pid)
{
	if (!recall(pid))
		refresh_process(pid);
	return recall(pid);
}
