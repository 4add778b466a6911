// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The checker's verbs for shared receive queues. */
#include "acks.h"
#include "completion.h"
#include "refusal.h"

static void before_destroy(struct object *object)
{
	const struct ibv_srq *ibv = object->ibv;

	await_acks(object, "ibv_destroy_srq", &ibv->events_completed, object->async_events,
		   object->got_async_event, "ibv_ack_async_event");
	drain(((struct checked_srq *)object)->rq.cq);
}

static void release(struct object *object)
{
	struct receive_queue *rq = &((struct checked_srq *)object)->rq;

	if (rq->cq)
		discard_completions(rq->cq, rq, NULL);
	while (!TAILQ_EMPTY(&rq->requests))
		free_request(TAILQ_FIRST(&rq->requests));
	put_object(rq->cq);
}

static const struct object_kind srq_kind = { "srq", true, before_destroy, NULL, release };

static int explain_max_wr(struct ibv_context *context, uint32_t max_wr)
{
	return explain_size("max_wr", max_wr, 1, limits_of(context).max_srq_wr, "max_srq_wr");
}

static void adopt(struct ibv_srq *ibv, const struct ibv_srq_init_attr_ex *attr)
{
	struct ibv_cq *cq = ((struct xroce_srq *)ibv)->cq;
	struct checked_srq *srq = add_object(sizeof(*srq), &(struct object){
		.ibv = ibv, .kind = &srq_kind, .context = ibv->context, .handle = ibv->handle,
		.parents = { ibv->pd, cq, cq ? attr->xrcd : NULL },
	});

	srq->rq = (struct receive_queue){
		.owner = &srq->object,
		.pd = ibv->pd,
		.cq = hold_object(find_object(cq)),
		.requests = TAILQ_HEAD_INITIALIZER(srq->rq.requests),
		.size = attr->attr.max_wr,
		.max_sge = attr->attr.max_sge,
	};
}

static struct ibv_srq *create_srq_ex(struct ibv_context *context, struct ibv_srq_init_attr_ex *attr)
{
	uint32_t asked = attr->attr.max_wr;
	struct ibv_srq *srq = xroce_srq_ops.create_srq_ex(context, attr);

	lock();
	attr->attr.max_wr = asked;
	if (srq)
		adopt(srq, attr);
	else if (!*xroce_refusal && !explain_max_wr(context, asked))
		explain_size("max_sge", attr->attr.max_sge, 0, limits_of(context).max_srq_sge,
			     "max_srq_sge");
	report_refusal("ibv_create_srq", NULL, NULL);
	unlock();
	return srq;
}

static int explain_change(const struct receive_queue *rq, const struct ibv_srq_attr *attr, int mask)
{
	uint32_t size = mask & IBV_SRQ_MAX_WR ? attr->max_wr : rq->size;
	int err = explain_max_wr(rq->owner->context, size);

	if (mask & ~(IBV_SRQ_MAX_WR | IBV_SRQ_LIMIT))
		return xroce_refuse("the mask has an unknown bit: it is %#x", mask);
	if (!err && size < rq->count)
		err = xroce_refuse("max_wr is %u, but the SRQ holds %u receives", size, rq->count);
	if (!err && mask & IBV_SRQ_LIMIT)
		err = explain_size("srq_limit", attr->srq_limit, 0, size, "max_wr");
	return err;
}

static int modify_srq(struct ibv_srq *ibv, struct ibv_srq_attr *attr, int mask)
{
	uint32_t asked = attr->max_wr;
	struct checked_srq *srq;
	int err;

	lock();
	srq = find_object(ibv);
	err = explain_change(&srq->rq, attr, mask) ?: xroce_srq_ops.modify_srq(ibv, attr, mask);
	attr->max_wr = asked;
	if (!err && mask & IBV_SRQ_MAX_WR)
		srq->rq.size = asked;
	report_refusal("ibv_modify_srq", &srq->object, NULL);
	unlock();
	return err;
}

static int query_srq(struct ibv_srq *ibv, struct ibv_srq_attr *attr)
{
	int err = xroce_srq_ops.query_srq(ibv, attr);

	lock();
	if (!err)
		attr->max_wr = ((struct checked_srq *)find_object(ibv))->rq.size;
	unlock();
	return err;
}

static int get_srq_num(struct ibv_srq *ibv, uint32_t *number)
{
	int err = xroce_srq_ops.get_srq_num(ibv, number);

	lock();
	report_refusal("ibv_get_srq_num", find_object(ibv), NULL);
	unlock();
	return err;
}

static int destroy_srq(struct ibv_srq *srq)
{
	struct object *object = begin_destroy(srq);

	return end_destroy(object, "ibv_destroy_srq", xroce_srq_ops.destroy_srq(srq));
}

const struct verbs_context_ops check_srq_ops = {
	.create_srq_ex = create_srq_ex,
	.destroy_srq = destroy_srq,
	.get_srq_num = get_srq_num,
	.modify_srq = modify_srq,
	.query_srq = query_srq,
};
