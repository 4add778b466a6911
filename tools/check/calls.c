// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../system.h"
#include "calls.h"

struct calls control_calls, limit_calls;
int victim_fd = -1;
pid_t victim_pid;

static struct call *find(struct calls *calls, uint32_t id, const char *text)
{
	for (struct call *call = calls->call; call < calls->call + calls->count; call++)
		if (text ? !strcmp(call->text, text) : call->id == id)
			return call;
	return NULL;
}

struct call *find_control_call(uint32_t id)
{
	return find(&control_calls, id, NULL);
}

void add_call(const struct check_run *run, pid_t pid, const struct check_finding *message)
{
	bool control = message->kind == CONTROL_CALL;
	struct calls *calls = control ? &control_calls : &limit_calls;
	struct call new = {
		.text = format("%.*s", (int)sizeof(message->text), message->text),
		.id = message->id,
		.err = message->err,
	};

	if (control && run->fail_at && victim_fd < 0) {
		victim_fd = syscall(SYS_pidfd_open, pid, 0);
		victim_pid = pid;
	}
	if (message->num_calls != 1 || find(calls, new.id, control ? NULL : new.text))
		return;
	if (calls->count == CHECK_MAX_PLACES)
		return;
	resolve_stacks(pid, message, &new.stack);
	calls->call[calls->count++] = new;
}
