// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Introduces the provider to libibverbs, and opens devices. */
#include <stdio.h>
#include <stdlib.h>

#include "check/check.h"
#include "objects.h"
#include "xrocedv.h"

static void free_context(struct ibv_context *context)
{
	struct verbs_context *verbs = verbs_get_ctx(context);

	verbs_private.uninit_context(verbs);
	free(verbs);
}

const struct verbs_context_ops xroce_context_ops = { .free_context = free_context };

static struct verbs_context *alloc_context(struct ibv_device *device, int fd, void *data)
{
	static const struct verbs_context_ops * const ops[] = {
		&xroce_context_ops, &xroce_query_ops, &xroce_domain_ops, &xroce_cq_ops,
		&xroce_poll_ops, &xroce_srq_ops, &xroce_qp_ops, &xroce_attr_ops, &xroce_post_ops,
	};
	struct verbs_context *verbs;
	int err;

	(void)data;
	verbs = verbs_private.init_and_alloc_context(device, fd, sizeof(*verbs), NULL,
						     XROCE_DRIVER_ID);
	if (!verbs)
		return NULL;
	for (size_t i = 0; i < sizeof(ops) / sizeof(ops[0]); i++)
		verbs_private.set_ops(verbs, ops[i]);

	err = xroce_get_context(&verbs->context) ?: xroce_check_context(verbs);
	if (err) {
		verbs_private.uninit_context(verbs);
		return xroce_fail(verbs, err);
	}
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

static __attribute__((constructor)) void register_provider(void)
{
	const char *problem = xroce_check_library();

	if (problem)
		fprintf(stderr, "xroce: %s\n", problem);
	else
		verbs_private.register_driver(&device_ops);
}
