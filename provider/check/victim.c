// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A process's part of `xroce check --fail-each`: it names its control calls, or fails one. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "check.h"
#include "finding.h"

#define NULL_PAGE			4096
#define VERB(constant, name, flags)	{ "ibv_" #name, flags },

static const struct {
	const char *name;
	int flags;
} verbs[] = { XROCE_VERBS(VERB) };

static struct sigaction programs_actions[NSIG];

/* This is FNV-1a. */
static uint32_t hash(uint32_t sum, const void *data, size_t size)
{
	for (const uint8_t *byte = data; size--; byte++)
		sum = (sum ^ *byte) * 16777619;
	return sum;
}

/* It is the same in each run, wherever the program and its libraries are loaded. It is never 0. */
static uint32_t identify(const struct site *site)
{
	uint32_t sum = 2166136261;

	for (uint32_t i = 0; i < site->depth; i++) {
		uint64_t offset;
		Dl_info module;

		if (!dladdr((void *)(uintptr_t)site->frames[i], &module))
			continue;
		offset = site->frames[i] - (uintptr_t)module.dli_fbase;
		sum = hash(sum, &offset, sizeof(offset));
	}
	return sum ?: 1;
}

/* The command cannot wait for a process that is not its child, so it must be told of a crash. */
static void note_crash(int number, siginfo_t *info, void *context)
{
	(void)context;
	if (getpid() == run->victim) {
		run->victims_signal = number;
		run->crashed_at_null = number == SIGSEGV && info->si_code == SEGV_MAPERR &&
				       (uintptr_t)info->si_addr < NULL_PAGE;
	}
	sigaction(number, &programs_actions[number], NULL);
	/* A fault comes again by itself. */
	if (info->si_code <= 0)
		raise(number);
}

static void become_victim(void)
{
	static const int crashes[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT };
	struct sigaction action = {
		.sa_sigaction = note_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK,
	};

	for (size_t i = 0; i < sizeof(crashes) / sizeof(crashes[0]); i++)
		sigaction(crashes[i], &action, &programs_actions[crashes[i]]);
}

int xroce_check_call(enum xroce_verb verb)
{
	struct finding *call = FINDING(CONTROL_CALL, NULL, { CALL("It was called") });
	int err = verbs[verb].flags & XROCE_MAKES_OBJECT ? ENOMEM : EIO;
	int32_t nobody = 0;
	struct site *site;
	bool failed;

	if (!run->list_calls && (!run->fail_at || __atomic_load_n(&run->victim, __ATOMIC_RELAXED)))
		return 0;
	lock();
	site = current_site();
	site->id = site->id ?: identify(site);
	call->calls[0].site = site;
	call->id = site->id;
	call->err = err;
	failed = site->id == run->fail_at &&
		 __atomic_compare_exchange_n(&run->victim, &nobody, getpid(), false,
					     __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	if (failed)
		become_victim();
	if (failed || run->list_calls)
		report(call, "%s", verbs[verb].name);
	unlock();
	return failed ? err : 0;
}
