// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Finds libibverbs' private functions, if it is the release that private.h was compiled for. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "private.h"

#define FIND(member, name) (verbs_private.member = dlsym(RTLD_DEFAULT, name))

struct verbs_private verbs_private;

/* The library tells its release only in its file's name: libibverbs.so.1.14.44.0 is 44. */
static int release_of(const void *function)
{
	char path[PATH_MAX];
	Dl_info info;
	int release;

	if (!dladdr(function, &info) || !realpath(info.dli_fname, path) ||
	    sscanf(strrchr(path, '/'), "/%*[^.].so.1.%*d.%d", &release) != 1)
		return 0;
	return release;
}

const char *xroce_check_library(void)
{
	static char problem[128];
	int release = FIND(set_ops, "verbs_set_ops") ? release_of(verbs_private.set_ops) : 0;

	if (!release)
		return "the provider is not used: the name of libibverbs' file has no release";
	if (release != XROCE_RDMA_CORE) {
		snprintf(problem, sizeof(problem),
			 "the provider was built for rdma-core %d, but libibverbs is %d: rebuild it",
			 XROCE_RDMA_CORE, release);
		return problem;
	}
	if (!FIND(register_driver, "verbs_register_driver_" VERBS_PRIVATE_ABI) ||
	    !FIND(init_and_alloc_context, "_verbs_init_and_alloc_context") ||
	    !FIND(uninit_context, "verbs_uninit_context"))
		return "the provider is not used: this libibverbs differs from rdma-core's own";
	return NULL;
}
