// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Introduces the provider to libibverbs, and opens devices. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "check/check.h"
#include "objects.h"
#include "xrocedv.h"

static void free_context(struct ibv_context *ibv)
{
	struct xroce_context *context = xroce_context(ibv);

	if (context->page)
		munmap((void *)context->page, sizeof(*context->page));
	verbs_private.uninit_context(&context->verbs);
	free(context);
}

const struct verbs_context_ops xroce_context_ops = { .free_context = free_context };

void xroce_add_ops(struct xroce_context *context, const struct verbs_context_ops *ops)
{
	for (size_t at = 0; at < sizeof(*ops); at += sizeof(void *)) {
		void *verb;

		memcpy(&verb, (const char *)ops + at, sizeof(verb));
		if (verb)
			memcpy((char *)&context->inner + at, &verb, sizeof(verb));
	}
}

static int map_page(struct xroce_context *context, int fd)
{
	void *page = mmap(NULL, sizeof(*context->page), PROT_READ, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		return errno;
	context->page = page;
	return 0;
}

static struct verbs_context *open_context(struct ibv_device *device, int fd, bool imported)
{
	static const struct verbs_context_ops * const ops[] = {
		&xroce_context_ops, &xroce_query_ops, &xroce_pd_ops, &xroce_mr_ops, &xroce_dm_ops,
		&xroce_domain_ops, &xroce_cq_ops, &xroce_poll_ops, &xroce_srq_ops, &xroce_qp_ops,
		&xroce_attr_ops, &xroce_post_ops,
	};
	struct xroce_context *context;
	struct ibv_context *ibv;
	int err;

	context = verbs_private.init_and_alloc_context(device, fd, sizeof(*context), NULL,
						       XROCE_DRIVER_ID);
	if (!context)
		return NULL;
	ibv = &context->verbs.context;
	for (size_t i = 0; i < sizeof(ops) / sizeof(ops[0]); i++)
		xroce_add_ops(context, ops[i]);

	err = xroce_get_context(ibv, imported) ?: map_page(context, fd) ?:
	      xroce_check_context(context) ?: xroce_gate_open(ibv, imported);
	if (err) {
		free_context(ibv);
		return xroce_fail(NULL, err);
	}
	verbs_private.set_ops(&context->verbs, &context->inner);
	verbs_private.set_ops(&context->verbs, &xroce_gate_domain_ops);
	verbs_private.set_ops(&context->verbs, &xroce_gate_memory_ops);
	verbs_private.set_ops(&context->verbs, &xroce_gate_queue_ops);
	return &context->verbs;
}

static struct verbs_context *alloc_context(struct ibv_device *device, int fd, void *data)
{
	(void)data;
	return open_context(device, fd, false);
}

static struct verbs_context *import_context(struct ibv_device *device, int fd)
{
	return open_context(device, fd, true);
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
	.import_context = import_context,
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
