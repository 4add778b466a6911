// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Shared receive queues, plain and XRC. */
#include <stdlib.h>

#include "objects.h"
#include "request.h"

#define XRC_ATTRS (IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD | IBV_SRQ_INIT_ATTR_XRCD | \
		   IBV_SRQ_INIT_ATTR_CQ)

void xroce_hold_srq(struct ibv_srq *srq)
{
	if (srq)
		__atomic_fetch_add(&((struct xroce_srq *)srq)->holders, 1, __ATOMIC_RELAXED);
}

void xroce_release_srq(struct ibv_srq *ibv)
{
	struct xroce_srq *srq = (struct xroce_srq *)ibv;

	if (!srq || __atomic_sub_fetch(&srq->holders, 1, __ATOMIC_ACQ_REL))
		return;
	xroce_remove_completions(srq->cq, &srq->ring, NULL);
	xroce_release_cq(srq->cq);
	xroce_ring_unmap(&srq->ring);
	free(srq);
}

static int destroy_srq(struct ibv_srq *srq)
{
	struct ib_uverbs_destroy_srq_resp resp;
	int err = xroce_destroy(srq->context, IB_USER_VERBS_CMD_DESTROY_SRQ, srq->handle,
				(struct xroce_buffer)BUFFER(resp));

	if (err)
		return err;
	xroce_wait_for_acks(&srq->mutex, &srq->cond, &srq->events_completed, resp.events_reported);
	xroce_release_parent(((struct xroce_srq *)srq)->parent);
	xroce_release_srq(srq);
	return 0;
}

static int describe(union xroce_request *request, const struct ibv_srq_init_attr_ex *attr,
		    uint32_t type)
{
	if (attr->comp_mask & ~XRC_ATTRS || (type != IBV_SRQT_BASIC && type != IBV_SRQT_XRC))
		return EOPNOTSUPP;
	if (!(attr->comp_mask & IBV_SRQ_INIT_ATTR_PD) || !attr->pd)
		return xroce_refuse("the SRQ needs pd, and IBV_SRQ_INIT_ATTR_PD in comp_mask");

	xroce_add_number(request, UVERBS_ATTR_CREATE_SRQ_TYPE, type);
	xroce_add_handle(request, UVERBS_ATTR_CREATE_SRQ_PD_HANDLE, attr->pd->handle);
	if (type == IBV_SRQT_BASIC)
		return 0;
	if (attr->comp_mask != XRC_ATTRS || !attr->xrcd || !attr->cq)
		return xroce_refuse("an XRC SRQ needs xrcd and cq, and their bits in comp_mask");
	xroce_add_handle(request, UVERBS_ATTR_CREATE_SRQ_XRCD_HANDLE,
			 ((struct xroce_xrcd *)attr->xrcd)->handle);
	xroce_add_handle(request, UVERBS_ATTR_CREATE_SRQ_CQ_HANDLE, attr->cq->handle);
	return 0;
}

static struct ibv_srq *create_srq_ex(struct ibv_context *context, struct ibv_srq_init_attr_ex *attr)
{
	uint32_t type = attr->comp_mask & IBV_SRQ_INIT_ATTR_TYPE ? attr->srq_type : IBV_SRQT_BASIC;
	struct xroce_srq *srq = calloc(1, sizeof(*srq));
	struct xroce_create_srq_resp driver_resp;
	union xroce_request request;
	uint32_t max_wr, limit = 0;
	int err;

	if (!srq)
		return NULL;
	xroce_request_new(&request, UVERBS_OBJECT_SRQ, UVERBS_METHOD_SRQ_CREATE,
			  UVERBS_ATTR_CREATE_SRQ_HANDLE);
	xroce_add_number(&request, UVERBS_ATTR_CREATE_SRQ_USER_HANDLE, (uintptr_t)srq);
	xroce_add_handle(&request, UVERBS_ATTR_CREATE_SRQ_EVENT_FD, context->async_fd);
	INPUT(&request, UVERBS_ATTR_CREATE_SRQ_MAX_WR, attr->attr.max_wr);
	INPUT(&request, UVERBS_ATTR_CREATE_SRQ_MAX_SGE, attr->attr.max_sge);
	INPUT(&request, UVERBS_ATTR_CREATE_SRQ_LIMIT, limit);
	INPUT(&request, UVERBS_ATTR_UHW_IN, (struct xroce_create_srq){ (uintptr_t)&srq->ring });
	OUTPUT(&request, UVERBS_ATTR_CREATE_SRQ_RESP_MAX_WR, max_wr);
	OUTPUT(&request, UVERBS_ATTR_CREATE_SRQ_RESP_MAX_SGE, srq->max_sge);
	OUTPUT(&request, UVERBS_ATTR_UHW_OUT, driver_resp);
	if (type == IBV_SRQT_XRC)
		OUTPUT(&request, UVERBS_ATTR_CREATE_SRQ_RESP_SRQ_NUM, srq->number);
	err = describe(&request, attr, type) ?: xroce_submit(context, &request);
	if (err)
		return xroce_fail(srq, err);

	srq->ibv = (struct ibv_srq){
		.context = context,
		.srq_context = attr->srq_context,
		.pd = attr->pd,
		.handle = xroce_new_handle(&request),
		.mutex = PTHREAD_MUTEX_INITIALIZER,
		.cond = PTHREAD_COND_INITIALIZER,
	};
	srq->cq = type == IBV_SRQT_XRC ? attr->cq : NULL;
	srq->parent = xroce_hold_parent(attr->pd);
	srq->holders = 1;
	xroce_hold_cq(srq->cq);
	err = xroce_ring_map(&srq->ring, context, &driver_resp.ring);
	if (err) {
		destroy_srq(&srq->ibv);
		return xroce_fail(NULL, err);
	}
	attr->attr.max_wr = max_wr;
	attr->attr.max_sge = srq->max_sge;
	return &srq->ibv;
}

static struct ibv_srq *create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *attr)
{
	struct ibv_srq_init_attr_ex extended = {
		.srq_context = attr->srq_context,
		.attr = attr->attr,
		.comp_mask = IBV_SRQ_INIT_ATTR_PD,
		.pd = pd,
	};
	struct ibv_srq *srq = verbs_get_ctx(pd->context)->create_srq_ex(pd->context, &extended);

	attr->attr = extended.attr;
	return srq;
}

static int modify_srq(struct ibv_srq *srq, struct ibv_srq_attr *attr, int mask)
{
	struct ib_uverbs_modify_srq req = {
		.srq_handle = srq->handle,
		.attr_mask = mask,
		.max_wr = attr->max_wr,
		.srq_limit = attr->srq_limit,
	};

	struct xroce_command command = { IB_USER_VERBS_CMD_MODIFY_SRQ, .in = BUFFER(req) };
	struct xroce_ring *ring = &((struct xroce_srq *)srq)->ring;
	int err;

	if (!(mask & IBV_SRQ_MAX_WR))
		return xroce_execute(srq->context, &command);

	pthread_mutex_lock(&srq->mutex);
	err = xroce_ring_resize(ring, srq->context, command, NULL);
	if (!err)
		attr->max_wr = ring->depth;
	pthread_mutex_unlock(&srq->mutex);
	return err;
}

static int query_srq(struct ibv_srq *srq, struct ibv_srq_attr *attr)
{
	struct ib_uverbs_query_srq req = { .srq_handle = srq->handle };
	struct ib_uverbs_query_srq_resp resp;
	int err;

	err = COMMAND(srq->context, IB_USER_VERBS_CMD_QUERY_SRQ, BUFFER(req), .out = BUFFER(resp));
	if (!err)
		*attr = (struct ibv_srq_attr){ resp.max_wr, resp.max_sge, resp.srq_limit };
	return err;
}

static int get_srq_num(struct ibv_srq *ibv, uint32_t *number)
{
	const struct xroce_srq *srq = (struct xroce_srq *)ibv;

	if (!srq->number)
		return xroce_refuse("only an XRC SRQ has a number");
	*number = srq->number;
	return 0;
}

const struct verbs_context_ops xroce_srq_ops = {
	.create_srq = create_srq,
	.create_srq_ex = create_srq_ex,
	.destroy_srq = destroy_srq,
	.get_srq_num = get_srq_num,
	.modify_srq = modify_srq,
	.query_srq = query_srq,
};
