// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The checker's verbs that make and destroy QPs, and attach them to groups. */
#include <stdlib.h>

#include "acks.h"
#include "completion.h"
#include "cq.h"
#include "full_queue.h"
#include "migration.h"
#include "post.h"
#include "refusal.h"
#include "schedule.h"

/* No verb tells how much may be inline, so libraries try until they know. */
static uint64_t *refused_inline;
static unsigned int made, alive;

struct ibv_qp_attr query_attr(const struct checked_qp *qp)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_ERR };
	struct ibv_qp_init_attr init;

	if (!qp->object.dying)
		xroce_attr_ops.query_qp(qp->ibv, &attr, IBV_QP_STATE, &init);
	return attr;
}

struct checked_qp *find_own_peer(const struct checked_qp *qp)
{
	struct object *object;

	TAILQ_FOREACH(object, &objects, link) {
		struct checked_qp *other = (struct checked_qp *)object;

		if (object->kind == &qp_kind && other->number == qp->attr.dest_qp_num &&
		    other->attr.dest_qp_num == qp->number)
			return other;
	}
	return NULL;
}

/* A program that gives up on a QP would not expect its last requests to vanish unsent. */
static void before_destroy(struct object *object)
{
	struct checked_qp *qp = (struct checked_qp *)object;

	await_acks(object, "ibv_destroy_qp", &qp->ibv->events_completed, object->async_events,
		   object->got_async_event, "ibv_ack_async_event");
	await_migrations_read(qp);
	start_all_of(qp);
	drain(qp->send_cq);
	drain(qp->recv_cq);
	if (qp->shadow)
		qp->real->sq.header = qp->device_sq.header;
}

static void after_destroy(struct object *object)
{
	struct checked_qp *qp = (struct checked_qp *)object;

	forget_full_queue(qp);
	discard_requests(qp, true);
	if (qp->srq)
		discard_completions(qp->recv_cq, &qp->srq->rq, qp);
	if (qp->send_cq)
		qp->send_cq->reserve -= qp->device_sq.depth;
	put_object(qp->srq);
	put_object(qp->recv_cq);
	put_object(qp->send_cq);
	free(qp->shadow);
	alive--;
}

const struct object_kind qp_kind = { "qp", true, before_destroy, after_destroy, NULL };

/* Gives the QP the sizes in @asked, whatever the device has granted. Returns 0 or an errno. */
static int adopt(struct ibv_qp *ibv, const void *xrcd, const struct ibv_qp_cap *asked,
		 bool signal_all)
{
	struct xroce_qp *real = (struct xroce_qp *)ibv;
	struct checked_cq *send_cq = find_object(ibv->send_cq);
	struct checked_qp *qp;
	int err = send_cq ? reserve_completions(send_cq, real->sq.depth) : 0;

	if (err)
		return err;
	if (real->sq.header) {
		real->cap.max_send_wr = asked->max_send_wr;
		real->cap.max_inline_data = asked->max_inline_data;
	}
	if (real->rq.header)
		real->cap.max_recv_wr = asked->max_recv_wr;

	qp = add_object(sizeof(*qp), &(struct object){
		.ibv = ibv, .kind = &qp_kind, .context = ibv->context, .handle = ibv->handle,
		.parents = { xrcd ?: ibv->pd, ibv->send_cq, ibv->recv_cq, ibv->srq },
	});
	qp->ibv = ibv;
	qp->real = real;
	qp->type = ibv->qp_type;
	qp->number = ibv->qp_num;
	qp->send_cq = hold_object(send_cq);
	qp->recv_cq = hold_object(find_object(ibv->recv_cq));
	qp->srq = hold_object(find_object(ibv->srq));
	qp->dice = new_dice();
	qp->size = real->cap.max_send_wr;
	qp->signal_all = signal_all;
	qp->rq = (struct receive_queue){
		.owner = &qp->object,
		.pd = ibv->pd,
		.requests = TAILQ_HEAD_INITIALIZER(qp->rq.requests),
		.size = real->cap.max_recv_wr,
		.max_sge = real->rq.header ? real->cap.max_recv_sge : 0,
	};
	TAILQ_INIT(&qp->sends);
	intercept_posts(qp);
	made++;
	alive++;
	return 0;
}

static void explain_creation(struct ibv_context *context, const struct ibv_qp_init_attr_ex *attr,
			     int err)
{
	bool tentative = false;

	if (err == EINVAL && !*xroce_refusal && !explain_queues(context, attr) && (alive || !made))
		tentative = explain_wqe_size(context, &attr->cap);
	report_refusal("ibv_create_qp", NULL, tentative ? &refused_inline : NULL);
}

static struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr)
{
	struct ibv_qp_cap asked = attr->cap;
	struct ibv_qp *qp;
	int err;

	/* The spare slot is for a write that is split in two, if the device has room for it. */
	attr->cap.max_send_wr += asked.max_send_wr < UINT32_MAX;
	qp = xroce_qp_ops.create_qp_ex(context, attr);
	attr->cap = asked;
	if (!qp && errno == EINVAL)
		qp = xroce_qp_ops.create_qp_ex(context, attr);
	err = qp ? 0 : errno;
	attr->cap = asked;

	lock();
	if (qp) {
		withdraw(&refused_inline);
		err = adopt(qp, attr->qp_type == IBV_QPT_XRC_RECV ? attr->xrcd : NULL, &asked,
			    attr->sq_sig_all);
	} else {
		explain_creation(context, attr, err);
	}
	unlock();

	if (qp && err)
		xroce_qp_ops.destroy_qp(qp);
	if (err)
		return xroce_fail(NULL, err);
	attr->cap = ((struct xroce_qp *)qp)->cap;
	return qp;
}

static struct ibv_qp *open_qp(struct ibv_context *context, struct ibv_qp_open_attr *attr)
{
	struct ibv_qp *qp = xroce_qp_ops.open_qp(context, attr);

	lock();
	if (qp)
		adopt(qp, attr->xrcd, NULL, false);
	report_refusal("ibv_open_qp", NULL, NULL);
	unlock();
	return qp;
}

static int destroy_qp(struct ibv_qp *ibv)
{
	struct checked_qp *qp = (struct checked_qp *)begin_destroy(ibv);
	int err = xroce_qp_ops.destroy_qp(ibv);

	if (err && qp->shadow)
		qp->real->sq.header = qp->shadow;
	return end_destroy(&qp->object, "ibv_destroy_qp", err);
}

static int explain_group(struct ibv_qp *qp, const char *verb, const char *otherwise, int err)
{
	if (err != EINVAL)
		return err;
	lock();
	xroce_refuse("%s", qp->qp_type != IBV_QPT_UD ? "only UD has groups" : otherwise);
	report_refusal(verb, find_object(qp), NULL);
	unlock();
	return err;
}

static int attach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid)
{
	return explain_group(qp, "ibv_attach_mcast",
			     "gid is no multicast address, or the QP has no port yet",
			     xroce_qp_ops.attach_mcast(qp, gid, lid));
}

static int detach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid)
{
	return explain_group(qp, "ibv_detach_mcast", "the QP is not attached with this gid and lid",
			     xroce_qp_ops.detach_mcast(qp, gid, lid));
}

const struct verbs_context_ops check_qp_ops = {
	.attach_mcast = attach_mcast,
	.create_qp_ex = create_qp_ex,
	.destroy_qp = destroy_qp,
	.detach_mcast = detach_mcast,
	.open_qp = open_qp,
};
