// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Checks what a program needs: the provider, and memory that it may lock. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pwd.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "doctor.h"

/* Open MPI and UCX register tens of megabytes before they send anything. */
#define ENOUGH_MEMORY	(64 << 20)
#define REBUILD		"make && sudo make install-provider  # in xroce's source"

static bool is_listed(void *libibverbs, const char *device)
{
	void **(*get_list)(int *count) = dlsym(libibverbs, "ibv_get_device_list");
	const char *(*get_name)(void *device) = dlsym(libibverbs, "ibv_get_device_name");

	for (void **list = get_list(NULL); list && *list; list++)
		if (!strcmp(get_name(*list), device))
			return true;
	return false;
}

/* The libraries are loaded only now, so that the tool runs without them. */
static void try_libraries(const char *device)
{
	void *libibverbs = dlopen("libibverbs.so.1", RTLD_NOW | RTLD_GLOBAL), *provider;
	const char *(*check_library)(void);

	if (!libibverbs) {
		finding("provider", "libibverbs is not installed.", "sudo apt install libibverbs1");
		return;
	}
	if (device && is_listed(libibverbs, device))
		return;

	provider = dlopen("libxroce.so.1", RTLD_NOW);
	check_library = provider ? dlsym(provider, "xroce_check_library") : NULL;
	if (!check_library)
		finding("provider", "The provider is not installed, so programs see no device.",
			REBUILD);
	else if (check_library())
		finding("provider", format("Programs see no device: %s.", check_library()),
			REBUILD);
	else if (device && !exists("/dev/infiniband"))
		finding("device-files", "This container lacks the host's /dev/infiniband.",
			"docker run --device /dev/infiniband --network host ...");
	else if (device)
		finding("provider", "libibverbs does not find the provider.", REBUILD);
}

/* The libraries' own complaints would only repeat the finding. */
void check_provider(const char *device)
{
	int errors = dup(STDERR_FILENO), nowhere = open("/dev/null", O_WRONLY);

	dup2(nowhere, STDERR_FILENO);
	try_libraries(device);
	dup2(errors, STDERR_FILENO);
	close(nowhere);
	close(errors);
}

void check_locked_memory(void)
{
	const struct passwd *user = getpwuid(geteuid());
	struct rlimit limit;

	if (!geteuid() || getrlimit(RLIMIT_MEMLOCK, &limit) || limit.rlim_cur >= ENOUGH_MEMORY)
		return;
	finding("locked-memory",
		format("Your programs may register only %lu KiB of memory.",
		       (unsigned long)limit.rlim_cur >> 10),
		limit.rlim_max >= ENOUGH_MEMORY ? "ulimit -l hard" :
		format("echo %s - memlock unlimited | sudo tee -a %s  # and log in again",
		       quote(user ? user->pw_name : "*"), "/etc/security/limits.d/xroce.conf"));
}
