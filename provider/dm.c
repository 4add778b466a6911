// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Device memory. */
#include <stdlib.h>

#include "objects.h"
#include "request.h"

int xroce_copy_dm(struct ibv_dm *dm, struct xroce_dm_copy copy)
{
	union xroce_request request;

	xroce_request_begin(&request, UVERBS_OBJECT_DM, XROCE_METHOD_COPY_DM);
	xroce_add_handle(&request, XROCE_ATTR_DM, dm->handle);
	INPUT(&request, XROCE_ATTR_COPY, copy);
	return xroce_submit(dm->context, &request);
}

static struct ibv_dm *new_dm(struct ibv_context *context)
{
	struct ibv_dm *dm = calloc(1, sizeof(*dm));

	if (dm)
		*dm = (struct ibv_dm){ .context = context, .comp_mask = IBV_DM_MASK_HANDLE };
	return dm;
}

static struct ibv_dm *alloc_dm(struct ibv_context *context, struct ibv_alloc_dm_attr *attr)
{
	union xroce_request request;
	struct ibv_dm *dm;
	int err;

	if (attr->comp_mask)
		return xroce_fail(NULL, xroce_refuse("comp_mask has an unknown bit"));
	dm = new_dm(context);
	if (!dm)
		return NULL;
	xroce_request_new(&request, UVERBS_OBJECT_DM, UVERBS_METHOD_DM_ALLOC,
			  UVERBS_ATTR_ALLOC_DM_HANDLE);
	xroce_add_number(&request, UVERBS_ATTR_ALLOC_DM_LENGTH, attr->length);
	INPUT(&request, UVERBS_ATTR_ALLOC_DM_ALIGNMENT, attr->log_align_req);
	err = xroce_submit(context, &request);
	if (err)
		return xroce_fail(dm, err);
	dm->handle = xroce_new_handle(&request);
	return dm;
}

static int free_dm(struct ibv_dm *dm)
{
	union xroce_request request;
	int err;

	xroce_request_begin(&request, UVERBS_OBJECT_DM, UVERBS_METHOD_DM_FREE);
	xroce_add_handle(&request, UVERBS_ATTR_FREE_DM_HANDLE, dm->handle);
	err = xroce_submit(dm->context, &request);
	if (!err)
		free(dm);
	return err;
}

static struct ibv_dm *import_dm(struct ibv_context *context, uint32_t handle)
{
	struct ibv_dm *dm = new_dm(context);
	int err;

	if (!dm)
		return NULL;
	dm->handle = handle;
	err = xroce_copy_dm(dm, (struct xroce_dm_copy){});
	return err ? xroce_fail(dm, err) : dm;
}

static void unimport_dm(struct ibv_dm *dm)
{
	free(dm);
}

const struct verbs_context_ops xroce_dm_ops = {
	.alloc_dm = alloc_dm,
	.free_dm = free_dm,
	.import_dm = import_dm,
	.unimport_dm = unimport_dm,
};
