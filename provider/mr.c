// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Memory regions of each kind. */
#include <stdlib.h>

#include "objects.h"
#include "request.h"

/* An attribute's length has 16 bits. */
#define MAX_ADVICE	(UINT16_MAX / sizeof(struct ibv_sge))

static struct verbs_mr *new_mr(struct ibv_pd *pd, size_t length, int type, int access)
{
	struct verbs_mr *mr = malloc(sizeof(*mr));

	if (mr)
		*mr = (struct verbs_mr){
			{ .context = pd->context, .pd = pd, .length = length }, type, access,
		};
	return mr;
}

static struct ibv_mr *send_reg_mr(struct verbs_mr *mr, void *addr, uint64_t iova, uint32_t mask)
{
	struct xroce_reg_mr driver_req = { .comp_mask = mask };
	struct ib_uverbs_reg_mr_resp resp;
	struct ib_uverbs_reg_mr req;
	int err;

	if (!mr)
		return NULL;
	req = (struct ib_uverbs_reg_mr){
		.start = (uintptr_t)addr,
		.length = mr->mr.length == SIZE_MAX ? UINT64_MAX : mr->mr.length,
		.hca_va = iova,
		.pd_handle = mr->mr.pd->handle,
		.access_flags = mr->access,
	};
	err = COMMAND(mr->mr.context, IB_USER_VERBS_CMD_REG_MR, BUFFER(req), BUFFER(resp),
		      .driver_in = BUFFER(driver_req));
	if (err)
		return xroce_fail(mr, err);
	mr->mr.handle = resp.mr_handle;
	mr->mr.lkey = resp.lkey;
	mr->mr.rkey = resp.rkey;
	return &mr->mr;
}

static struct ibv_mr *reg_mr(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
			     int access)
{
	return send_reg_mr(new_mr(pd, length, VERBS_MR_PLAIN, access), addr, iova, 0);
}

static struct ibv_mr *alloc_null_mr(struct ibv_pd *pd)
{
	return send_reg_mr(new_mr(pd, SIZE_MAX, VERBS_MR_NULL, IBV_ACCESS_LOCAL_WRITE), NULL, 0,
			   XROCE_REG_MR_NULL);
}

/* Submits a method that makes @mr, and answers with its keys in those two attributes. */
static struct ibv_mr *submit_new_mr(struct verbs_mr *mr, union xroce_request *request,
				    uint16_t lkey, uint16_t rkey)
{
	int err;

	if (!mr)
		return NULL;
	OUTPUT(request, lkey, mr->mr.lkey);
	OUTPUT(request, rkey, mr->mr.rkey);
	err = xroce_submit(mr->mr.context, request);
	if (err)
		return xroce_fail(mr, err);
	mr->mr.handle = xroce_new_handle(request);
	return &mr->mr;
}

static struct ibv_mr *reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
				    uint64_t iova, int fd, int access)
{
	union xroce_request request;

	xroce_request_new(&request, UVERBS_OBJECT_MR, UVERBS_METHOD_REG_DMABUF_MR,
			  UVERBS_ATTR_REG_DMABUF_MR_HANDLE);
	xroce_add_handle(&request, UVERBS_ATTR_REG_DMABUF_MR_PD_HANDLE, pd->handle);
	xroce_add_number(&request, UVERBS_ATTR_REG_DMABUF_MR_OFFSET, offset);
	xroce_add_number(&request, UVERBS_ATTR_REG_DMABUF_MR_LENGTH, length);
	xroce_add_number(&request, UVERBS_ATTR_REG_DMABUF_MR_IOVA, iova);
	INPUT(&request, UVERBS_ATTR_REG_DMABUF_MR_FD, fd);
	INPUT(&request, UVERBS_ATTR_REG_DMABUF_MR_ACCESS_FLAGS, access);
	return submit_new_mr(new_mr(pd, length, VERBS_MR_DMABUF, access), &request,
			     UVERBS_ATTR_REG_DMABUF_MR_RESP_LKEY,
			     UVERBS_ATTR_REG_DMABUF_MR_RESP_RKEY);
}

/* To the library it is a dma-buf, which has no pages to protect from fork() either. */
static struct ibv_mr *reg_dm_mr(struct ibv_pd *pd, struct ibv_dm *dm, uint64_t offset,
				size_t length, unsigned int access)
{
	union xroce_request request;

	xroce_request_new(&request, UVERBS_OBJECT_MR, UVERBS_METHOD_DM_MR_REG,
			  UVERBS_ATTR_REG_DM_MR_HANDLE);
	xroce_add_handle(&request, UVERBS_ATTR_REG_DM_MR_PD_HANDLE, pd->handle);
	xroce_add_handle(&request, UVERBS_ATTR_REG_DM_MR_DM_HANDLE, dm->handle);
	xroce_add_number(&request, UVERBS_ATTR_REG_DM_MR_OFFSET, offset);
	xroce_add_number(&request, UVERBS_ATTR_REG_DM_MR_LENGTH, length);
	INPUT(&request, UVERBS_ATTR_REG_DM_MR_ACCESS_FLAGS, access);
	return submit_new_mr(new_mr(pd, length, VERBS_MR_DMABUF, access), &request,
			     UVERBS_ATTR_REG_DM_MR_RESP_LKEY, UVERBS_ATTR_REG_DM_MR_RESP_RKEY);
}

int xroce_query_mr(struct ibv_mr *mr, uint64_t *iova)
{
	union xroce_request request;
	uint64_t length;
	int err;

	xroce_request_begin(&request, UVERBS_OBJECT_MR, UVERBS_METHOD_QUERY_MR);
	xroce_add_handle(&request, UVERBS_ATTR_QUERY_MR_HANDLE, mr->handle);
	OUTPUT(&request, UVERBS_ATTR_QUERY_MR_RESP_LKEY, mr->lkey);
	OUTPUT(&request, UVERBS_ATTR_QUERY_MR_RESP_RKEY, mr->rkey);
	OUTPUT(&request, UVERBS_ATTR_QUERY_MR_RESP_LENGTH, length);
	OUTPUT(&request, UVERBS_ATTR_QUERY_MR_RESP_IOVA, *iova);
	err = xroce_submit(mr->context, &request);
	mr->length = length;
	return err;
}

/* Its rights are unknown, so it may have a window. */
static struct ibv_mr *import_mr(struct ibv_pd *pd, uint32_t handle)
{
	struct verbs_mr *mr = new_mr(pd, 0, VERBS_MR_IMPORTED, IBV_ACCESS_MW_BIND);
	uint64_t iova;
	int err;

	if (!mr)
		return NULL;
	mr->mr.handle = handle;
	err = xroce_query_mr(&mr->mr, &iova);
	return err ? xroce_fail(mr, err) : &mr->mr;
}

static void unimport_mr(struct ibv_mr *mr)
{
	free(mr);
}

static int rereg_mr(struct verbs_mr *mr, int flags, struct ibv_pd *pd, void *addr, size_t length,
		    int access)
{
	struct ib_uverbs_rereg_mr_resp resp;
	struct ib_uverbs_rereg_mr req = {
		.mr_handle = mr->mr.handle,
		.flags = flags,
		.start = (uintptr_t)addr,
		.length = length,
		.hca_va = (uintptr_t)addr,
		.pd_handle = pd ? pd->handle : 0,
		.access_flags = access,
	};
	int err;

	err = flags & IBV_REREG_MR_CHANGE_PD && !pd ? EINVAL :
	      COMMAND(mr->mr.context, IB_USER_VERBS_CMD_REREG_MR, BUFFER(req), .out = BUFFER(resp));
	/* The library reports only that the command failed. */
	if (err)
		errno = err;
	else if (flags & IBV_REREG_MR_CHANGE_ACCESS)
		mr->access = access;
	return err;
}

static int dereg_mr(struct verbs_mr *mr)
{
	if (mr->access & IBV_ACCESS_MW_BIND && xroce_check_unbound(&mr->mr) == EBUSY)
		return EBUSY;
	return xroce_destroy_and_free(mr, mr->mr.context, IB_USER_VERBS_CMD_DEREG_MR,
				      mr->mr.handle);
}

static int advise_mr(struct ibv_pd *pd, enum ibv_advise_mr_advice advice, uint32_t flags,
		     struct ibv_sge *sges, uint32_t count)
{
	union xroce_request request;

	if (!count || count > MAX_ADVICE)
		return xroce_refuse("num_sge is %u, but must be from 1 to %zu", count, MAX_ADVICE);
	xroce_request_begin(&request, UVERBS_OBJECT_MR, UVERBS_METHOD_ADVISE_MR);
	xroce_add_handle(&request, UVERBS_ATTR_ADVISE_MR_PD_HANDLE, pd->handle);
	xroce_add_number(&request, UVERBS_ATTR_ADVISE_MR_ADVICE, advice);
	xroce_add_number(&request, UVERBS_ATTR_ADVISE_MR_FLAGS, flags);
	xroce_add_input(&request, UVERBS_ATTR_ADVISE_MR_SGE_LIST,
			(struct xroce_buffer){ sges, count * sizeof(*sges) });
	return xroce_submit(pd->context, &request);
}

const struct verbs_context_ops xroce_mr_ops = {
	.advise_mr = advise_mr,
	.alloc_null_mr = alloc_null_mr,
	.dereg_mr = dereg_mr,
	.import_mr = import_mr,
	.reg_dm_mr = reg_dm_mr,
	.reg_dmabuf_mr = reg_dmabuf_mr,
	.reg_mr = reg_mr,
	.rereg_mr = rereg_mr,
	.unimport_mr = unimport_mr,
};
