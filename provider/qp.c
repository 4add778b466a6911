// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creates, opens and destroys QPs, and attaches them to multicast groups. */
#include <stdlib.h>
#include <string.h>

#include "request.h"
#include "wqe.h"

#define CREATE_ATTRS	(IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_XRCD | \
			 IBV_QP_INIT_ATTR_CREATE_FLAGS | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS)
#define OPEN_ATTRS	(IBV_QP_OPEN_ATTR_NUM | IBV_QP_OPEN_ATTR_XRCD | IBV_QP_OPEN_ATTR_TYPE)

_Static_assert(sizeof(struct ibv_qp_cap) == sizeof(struct ib_uverbs_qp_cap),
	       "the kernel gets it as it is");

static void hold_parts(struct xroce_qp *qp)
{
	struct ibv_qp *ibv = &qp->verbs.qp;

	qp->parent = xroce_hold_parent(ibv->pd);
	xroce_hold_cq(ibv->send_cq);
	xroce_hold_cq(ibv->recv_cq);
	xroce_hold_srq(ibv->srq);
}

/* As on adapters, no CQE of a destroyed QP is ever returned. */
static void leave_parts(struct xroce_qp *qp)
{
	struct ibv_qp *ibv = &qp->verbs.qp;
	struct xroce_ring *rq = ibv->srq ? &((struct xroce_srq *)ibv->srq)->ring : &qp->rq;

	xroce_remove_completions(ibv->send_cq, &qp->sq, ibv);
	xroce_remove_completions(ibv->recv_cq, rq, ibv);
	xroce_release_srq(ibv->srq);
	xroce_release_cq(ibv->recv_cq);
	xroce_release_cq(ibv->send_cq);
	xroce_release_parent(qp->parent);
}

static int destroy_qp(struct ibv_qp *ibv)
{
	struct xroce_qp *qp = (struct xroce_qp *)ibv;
	struct ib_uverbs_destroy_qp_resp resp;
	int err;

	err = xroce_destroy(ibv->context, IB_USER_VERBS_CMD_DESTROY_QP, ibv->handle,
			    (struct xroce_buffer)BUFFER(resp));
	if (err)
		return err;

	leave_parts(qp);
	xroce_wait_for_acks(&ibv->mutex, &ibv->cond, &ibv->events_completed,
			    resp.events_reported + xroce_stop_listening(qp));
	xroce_ring_unmap(&qp->sq);
	xroce_ring_unmap(&qp->rq);
	free(qp);
	return 0;
}

static struct xroce_qp *alloc_qp(struct ibv_context *context, enum ibv_qp_type type, void *data)
{
	struct xroce_qp *qp = calloc(1, sizeof(*qp));

	if (qp)
		qp->verbs.qp = (struct ibv_qp){
			.context = context,
			.qp_context = data,
			.qp_type = type,
			.mutex = PTHREAD_MUTEX_INITIALIZER,
			.cond = PTHREAD_COND_INITIALIZER,
		};
	return qp;
}

/* Completes a QP that the kernel has made, or destroys it. */
static struct ibv_qp *finish_qp(struct xroce_qp *qp, const struct xroce_create_qp_resp *rings)
{
	struct ibv_qp *ibv = &qp->verbs.qp;
	int err;

	hold_parts(qp);
	qp->operations = xroce_send_operations(ibv->context, ibv->qp_type);
	if (ibv->qp_type == IBV_QPT_XRC_RECV)
		err = xroce_listen_to_target(qp);
	else
		err = xroce_ring_map(&qp->sq, ibv->context, &rings->sq) ?:
		      xroce_ring_map(&qp->rq, ibv->context, &rings->rq);
	if (err) {
		destroy_qp(ibv);
		return xroce_fail(NULL, err);
	}
	return ibv;
}

/* Names the objects that the QP is made of, to the kernel and in the QP itself. */
static int link_parts(struct ibv_qp *qp, union xroce_request *request,
		      const struct ibv_qp_init_attr_ex *attr)
{
	if (attr->qp_type == IBV_QPT_XRC_RECV) {
		if (!(attr->comp_mask & IBV_QP_INIT_ATTR_XRCD) || !attr->xrcd)
			return xroce_refuse("an XRC target needs xrcd, and IBV_QP_INIT_ATTR_XRCD");
		xroce_add_handle(request, UVERBS_ATTR_CREATE_QP_XRCD_HANDLE,
				 ((struct xroce_xrcd *)attr->xrcd)->handle);
		/* An XRC target needs no PD, but librdmacm takes its ID's PD from here. */
		qp->pd = attr->comp_mask & IBV_QP_INIT_ATTR_PD ? attr->pd : NULL;
		return 0;
	}

	if (!(attr->comp_mask & IBV_QP_INIT_ATTR_PD) || !attr->pd)
		return xroce_refuse("the QP needs pd, and IBV_QP_INIT_ATTR_PD in comp_mask");
	if (!attr->send_cq)
		return xroce_refuse("send_cq is NULL");
	qp->pd = attr->pd;
	qp->send_cq = attr->send_cq;
	xroce_add_handle(request, UVERBS_ATTR_CREATE_QP_PD_HANDLE, attr->pd->handle);
	xroce_add_handle(request, UVERBS_ATTR_CREATE_QP_SEND_CQ_HANDLE, attr->send_cq->handle);
	if (attr->qp_type == IBV_QPT_XRC_SEND)
		return 0;

	if (!attr->recv_cq)
		return xroce_refuse("recv_cq is NULL");
	qp->recv_cq = attr->recv_cq;
	qp->srq = attr->srq;
	xroce_add_handle(request, UVERBS_ATTR_CREATE_QP_RECV_CQ_HANDLE, attr->recv_cq->handle);
	if (attr->srq)
		xroce_add_handle(request, UVERBS_ATTR_CREATE_QP_SRQ_HANDLE, attr->srq->handle);
	return 0;
}

static struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr)
{
	struct xroce_qp *qp = alloc_qp(context, attr->qp_type, attr->qp_context);
	struct xroce_create_qp_resp rings;
	struct xroce_create_qp queues;
	union xroce_request request;
	bool builds = attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS &&
		      attr->qp_type != IBV_QPT_XRC_RECV;
	int err;

	if (!qp)
		return NULL;
	if (attr->comp_mask & ~CREATE_ATTRS ||
	    (builds && attr->send_ops_flags & ~xroce_send_operations(context, attr->qp_type)) ||
	    (attr->comp_mask & IBV_QP_INIT_ATTR_CREATE_FLAGS && attr->create_flags))
		return xroce_fail(qp, EOPNOTSUPP);
	queues = (struct xroce_create_qp){ (uintptr_t)&qp->sq, (uintptr_t)&qp->rq };
	xroce_request_new(&request, UVERBS_OBJECT_QP, UVERBS_METHOD_QP_CREATE,
			  UVERBS_ATTR_CREATE_QP_HANDLE);
	xroce_add_number(&request, UVERBS_ATTR_CREATE_QP_USER_HANDLE, (uintptr_t)qp);
	xroce_add_number(&request, UVERBS_ATTR_CREATE_QP_TYPE, attr->qp_type);
	xroce_add_number(&request, UVERBS_ATTR_CREATE_QP_FLAGS,
			 attr->sq_sig_all ? IB_UVERBS_QP_CREATE_SQ_SIG_ALL : 0);
	xroce_add_handle(&request, UVERBS_ATTR_CREATE_QP_EVENT_FD, context->async_fd);
	INPUT(&request, UVERBS_ATTR_CREATE_QP_CAP, attr->cap);
	INPUT(&request, UVERBS_ATTR_UHW_IN, queues);
	OUTPUT(&request, UVERBS_ATTR_CREATE_QP_RESP_CAP, qp->cap);
	OUTPUT(&request, UVERBS_ATTR_CREATE_QP_RESP_QP_NUM, qp->verbs.qp.qp_num);
	OUTPUT(&request, UVERBS_ATTR_UHW_OUT, rings);
	err = link_parts(&qp->verbs.qp, &request, attr) ?: xroce_submit(context, &request);
	if (err)
		return xroce_fail(qp, err);
	qp->verbs.qp.handle = xroce_new_handle(&request);
	if (!finish_qp(qp, &rings))
		return NULL;
	if (builds)
		xroce_add_builder(qp);
	attr->cap = qp->cap;
	return &qp->verbs.qp;
}

static struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	struct ibv_qp_init_attr_ex extended = {
		.qp_context = attr->qp_context,
		.send_cq = attr->send_cq,
		.recv_cq = attr->recv_cq,
		.srq = attr->srq,
		.cap = attr->cap,
		.qp_type = attr->qp_type,
		.sq_sig_all = attr->sq_sig_all,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = pd,
	};
	struct ibv_qp *qp = verbs_get_ctx(pd->context)->create_qp_ex(pd->context, &extended);

	attr->cap = extended.cap;
	return qp;
}

static struct ibv_qp *open_qp(struct ibv_context *context, struct ibv_qp_open_attr *attr)
{
	struct ib_uverbs_open_qp req = { .qpn = attr->qp_num, .qp_type = attr->qp_type };
	struct ib_uverbs_create_qp_resp resp;
	struct xroce_qp *qp;
	int err;

	if ((attr->comp_mask & ~IBV_QP_OPEN_ATTR_CONTEXT) != OPEN_ATTRS)
		return xroce_fail(NULL, xroce_refuse("comp_mask needs NUM, XRCD and TYPE"));
	if (!attr->xrcd || attr->qp_type != IBV_QPT_XRC_RECV)
		return xroce_fail(NULL, xroce_refuse("it needs xrcd, and IBV_QPT_XRC_RECV"));

	qp = alloc_qp(context, attr->qp_type,
		      attr->comp_mask & IBV_QP_OPEN_ATTR_CONTEXT ? attr->qp_context : NULL);
	req.user_handle = (uintptr_t)qp;
	req.pd_handle = ((struct xroce_xrcd *)attr->xrcd)->handle;
	if (!qp)
		return NULL;
	err = COMMAND(context, IB_USER_VERBS_CMD_OPEN_QP, BUFFER(req), .out = BUFFER(resp));
	if (err)
		return xroce_fail(qp, err);
	qp->verbs.qp.state = IBV_QPS_UNKNOWN;
	qp->verbs.qp.handle = resp.qp_handle;
	qp->verbs.qp.qp_num = resp.qpn;
	return finish_qp(qp, &(struct xroce_create_qp_resp){});
}

/* The commands to attach and to detach have the same layout. */
static int change_group(struct ibv_qp *qp, uint32_t id, const union ibv_gid *gid, uint16_t lid)
{
	struct ib_uverbs_attach_mcast req = { .qp_handle = qp->handle, .mlid = lid };

	memcpy(req.gid, gid->raw, sizeof(req.gid));
	return COMMAND(qp->context, id, .in = BUFFER(req));
}

static int attach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid)
{
	return change_group(qp, IB_USER_VERBS_CMD_ATTACH_MCAST, gid, lid);
}

static int detach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid)
{
	return change_group(qp, IB_USER_VERBS_CMD_DETACH_MCAST, gid, lid);
}

const struct verbs_context_ops xroce_qp_ops = {
	.attach_mcast = attach_mcast,
	.create_qp = create_qp,
	.create_qp_ex = create_qp_ex,
	.destroy_qp = destroy_qp,
	.detach_mcast = detach_mcast,
	.open_qp = open_qp,
};
