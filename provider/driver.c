// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Introduces the provider to libibverbs, and opens devices. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "doorbell.h"
#include "xrocedv.h"

static void free_context(struct ibv_context *context)
{
	struct verbs_context *verbs = verbs_get_ctx(context);

	xroce_end_burst();
	verbs_uninit_context(verbs);
	free(verbs);
}

static struct verbs_context *alloc_context(struct ibv_device *device, int fd, void *data)
{
	static const struct verbs_context_ops own_ops = { .free_context = free_context };
	static const struct verbs_context_ops * const ops[] = {
		&own_ops, &xroce_query_ops, &xroce_domain_ops, &xroce_cq_ops, &xroce_poll_ops,
		&xroce_srq_ops, &xroce_qp_ops, &xroce_attr_ops, &xroce_post_ops,
	};
	struct ib_uverbs_get_context_resp resp;
	struct ib_uverbs_get_context req = {};
	struct verbs_context *verbs;
	int err;

	(void)data;
	verbs = _verbs_init_and_alloc_context(device, fd, sizeof(*verbs), NULL, XROCE_DRIVER_ID);
	if (!verbs)
		return NULL;
	err = COMMAND(&verbs->context, IB_USER_VERBS_CMD_GET_CONTEXT, BUFFER(req),
		      .out = BUFFER(resp));
	if (err) {
		verbs_uninit_context(verbs);
		return xroce_fail(verbs, err);
	}

	verbs->context.async_fd = resp.async_fd;
	verbs->context.num_comp_vectors = resp.num_comp_vectors;
	for (size_t i = 0; i < sizeof(ops) / sizeof(ops[0]); i++)
		verbs_set_ops(verbs, ops[i]);
	return verbs;
}

static struct verbs_device *alloc_device(void *sysfs)
{
	(void)sysfs;
	return calloc(1, sizeof(struct verbs_device));
}

static void uninit_device(struct verbs_device *device)
{
	free(device);
}

static const struct verbs_match matches[] = {
	{ .kind = VERBS_MATCH_DRIVER_ID, .driver_id = XROCE_DRIVER_ID },
	{}
};

static const struct verbs_device_ops device_ops = {
	.name = "xroce",
	.min_abi_version = XROCE_ABI_VERSION,
	.max_abi_version = XROCE_ABI_VERSION,
	.match_table = matches,
	.alloc_context = alloc_context,
	.alloc_device = alloc_device,
	.uninit_device = uninit_device,
};

bool xrocedv_is_supported(struct ibv_device *device)
{
	return ((struct verbs_device *)device)->ops == &device_ops;
}

/* The library tells its release only in its file's name: libibverbs.so.1.14.44.0 is 44. */
static long loaded_release(void)
{
	char path[PATH_MAX], *dot;
	Dl_info info;

	if (!dladdr((void *)verbs_set_ops, &info) || !realpath(info.dli_fname, path))
		return 0;
	dot = strrchr(path, '.');
	if (!dot)
		return 0;
	*dot = '\0';
	dot = strrchr(path, '.');
	return dot ? strtol(dot + 1, NULL, 10) : 0;
}

static __attribute__((constructor)) void register_provider(void)
{
	long release = loaded_release();

	if (release == XROCE_RDMA_CORE)
		verbs_register_driver(&device_ops);
	else if (release)
		fprintf(stderr,
			"xroce: built for rdma-core %d, but libibverbs is %ld: rebuild it\n",
			XROCE_RDMA_CORE, release);
	else
		fprintf(stderr, "xroce: not loaded: the name of libibverbs' file has no release\n");
}
