// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creates, changes and destroys completion queues. */
#include <stdlib.h>

#include "objects.h"
#include "request.h"

static int destroy_handle(struct ibv_context *context, uint32_t handle,
			  struct ib_uverbs_destroy_cq_resp *resp)
{
	return xroce_destroy(context, IB_USER_VERBS_CMD_DESTROY_CQ, handle,
			     (struct xroce_buffer)BUFFER(*resp));
}

/*
 * Unlike the older commands, the methods that make CQs, SRQs and QPs name the file for their
 * events. A process that has imported the context has its own.
 */
int xroce_create_cq(struct ibv_context *context, struct xroce_cq_request *req)
{
	struct xroce_create_cq driver_req = { req->resp ? 0 : XROCE_CREATE_CQ_LISTENER, 0 };
	union xroce_request request;
	uint32_t granted;
	int err;

	xroce_request_new(&request, UVERBS_OBJECT_CQ, UVERBS_METHOD_CQ_CREATE,
			  UVERBS_ATTR_CREATE_CQ_HANDLE);
	xroce_add_number(&request, UVERBS_ATTR_CREATE_CQ_USER_HANDLE, (uintptr_t)req->object);
	xroce_add_number(&request, UVERBS_ATTR_CREATE_CQ_FLAGS,
			 req->timestamps ? IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION : 0);
	xroce_add_handle(&request, UVERBS_ATTR_CREATE_CQ_EVENT_FD, context->async_fd);
	if (req->channel_fd >= 0)
		xroce_add_handle(&request, UVERBS_ATTR_CREATE_CQ_COMP_CHANNEL, req->channel_fd);
	INPUT(&request, UVERBS_ATTR_CREATE_CQ_CQE, req->size);
	INPUT(&request, UVERBS_ATTR_CREATE_CQ_COMP_VECTOR, req->vector);
	INPUT(&request, UVERBS_ATTR_UHW_IN, driver_req);
	OUTPUT(&request, UVERBS_ATTR_CREATE_CQ_RESP_CQE, granted);
	if (req->resp)
		OUTPUT(&request, UVERBS_ATTR_UHW_OUT, *req->resp);
	err = xroce_submit(context, &request);
	req->handle = xroce_new_handle(&request);
	req->size = granted;
	return err;
}

static struct ibv_cq *create(struct ibv_context *context, int cqe, struct ibv_comp_channel *channel,
			     int vector, bool timestamps)
{
	struct xroce_cq *cq = calloc(1, sizeof(*cq));
	struct ib_uverbs_destroy_cq_resp destroyed;
	struct xroce_create_cq_resp resp;
	struct xroce_cq_request req = {
		cq, cqe, vector, channel ? channel->fd : -1, timestamps, .resp = &resp,
	};
	int err;

	if (!cq)
		return NULL;
	err = xroce_create_cq(context, &req);
	if (err)
		return xroce_fail(cq, err);
	err = xroce_ring_map(&cq->ring, context, &resp.ring);
	if (err) {
		destroy_handle(context, req.handle, &destroyed);
		return xroce_fail(cq, err);
	}
	pthread_spin_init(&cq->arm_lock, PTHREAD_PROCESS_PRIVATE);
	pthread_spin_init(&cq->batch_lock, PTHREAD_PROCESS_PRIVATE);
	cq->holders = 1;
	cq->ibv.handle = req.handle;
	cq->ibv.cqe = req.size;
	return &cq->ibv;
}

static struct ibv_cq *create_cq(struct ibv_context *context, int cqe,
				struct ibv_comp_channel *channel, int vector)
{
	return create(context, cqe, channel, vector, false);
}

static struct ibv_cq_ex *create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr)
{
	uint32_t flags = attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS ? attr->flags : 0;
	bool has_parent = attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD;
	struct ibv_cq_ex *ex;

	if (attr->comp_mask & ~(IBV_CQ_INIT_ATTR_MASK_FLAGS | IBV_CQ_INIT_ATTR_MASK_PD) ||
	    flags & ~IBV_CREATE_CQ_ATTR_SINGLE_THREADED ||
	    attr->wc_flags & ~(IBV_WC_STANDARD_FLAGS | XROCE_TIMESTAMPS))
		return xroce_fail(NULL, EOPNOTSUPP);
	if (has_parent && !xroce_is_parent_domain(attr->parent_domain))
		return xroce_fail(NULL, xroce_refuse("parent_domain is no parent domain"));
	ex = (struct ibv_cq_ex *)create(context, attr->cqe, attr->channel, attr->comp_vector,
					attr->wc_flags & XROCE_TIMESTAMPS);
	if (!ex)
		return NULL;
	xroce_add_readers(ex);
	if (has_parent)
		((struct xroce_cq *)ex)->parent = xroce_hold_parent(attr->parent_domain);
	return ex;
}

static int modify_cq(struct ibv_cq *cq, struct ibv_modify_cq_attr *attr)
{
	struct ib_uverbs_ex_modify_cq req = {
		.cq_handle = cq->handle,
		.attr_mask = attr->attr_mask,
		.attr = { attr->moderate.cq_count, attr->moderate.cq_period },
	};

	return COMMAND(cq->context,
		       IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_MODIFY_CQ,
		       .in = BUFFER(req));
}

static int resize_cq(struct ibv_cq *ibv, int cqe)
{
	struct ib_uverbs_resize_cq req = { .cq_handle = ibv->handle, .cqe = cqe };
	struct xroce_cq *cq = (struct xroce_cq *)ibv;
	struct ib_uverbs_resize_cq_resp resp;
	struct xroce_command command = {
		IB_USER_VERBS_CMD_RESIZE_CQ, BUFFER(req), .out = BUFFER(resp),
	};
	int err;

	pthread_mutex_lock(&ibv->mutex);
	err = xroce_ring_resize(&cq->ring, ibv->context, command, &cq->arm_lock);
	ibv->cqe = cq->ring.depth;
	pthread_mutex_unlock(&ibv->mutex);
	return err;
}

void xroce_hold_cq(struct ibv_cq *cq)
{
	if (cq)
		__atomic_fetch_add(&((struct xroce_cq *)cq)->holders, 1, __ATOMIC_RELAXED);
}

void xroce_release_cq(struct ibv_cq *ibv)
{
	struct xroce_cq *cq = (struct xroce_cq *)ibv;

	if (!cq || __atomic_sub_fetch(&cq->holders, 1, __ATOMIC_ACQ_REL))
		return;
	xroce_ring_unmap(&cq->ring);
	pthread_spin_destroy(&cq->arm_lock);
	pthread_spin_destroy(&cq->batch_lock);
	free(cq);
}

static int destroy_cq(struct ibv_cq *cq)
{
	struct ib_uverbs_destroy_cq_resp resp;
	int err = destroy_handle(cq->context, cq->handle, &resp);

	if (err)
		return err;
	xroce_wait_for_acks(&cq->mutex, &cq->cond, &cq->comp_events_completed,
			    resp.comp_events_reported);
	xroce_wait_for_acks(&cq->mutex, &cq->cond, &cq->async_events_completed,
			    resp.async_events_reported);
	xroce_release_parent(((struct xroce_cq *)cq)->parent);
	xroce_release_cq(cq);
	return 0;
}

const struct verbs_context_ops xroce_cq_ops = {
	.create_cq = create_cq,
	.create_cq_ex = create_cq_ex,
	.destroy_cq = destroy_cq,
	.modify_cq = modify_cq,
	.resize_cq = resize_cq,
};
