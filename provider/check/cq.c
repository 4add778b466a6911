// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The checker's verbs that make, resize and destroy CQs. */
#include "acks.h"
#include "completion.h"
#include "cq.h"
#include "refusal.h"
#include "sleep.h"
#include "timer.h"

/* It keeps the provider from waiting for acknowledgments of the events that woke the checker. */
#define ACK_CREDIT	0x80000000

static void before_destroy(struct object *object)
{
	struct checked_cq *cq = (struct checked_cq *)object;
	struct ibv_cq *ibv = &cq->real->ibv;

	await_acks(object, "ibv_destroy_cq", &ibv->comp_events_completed, cq->comp_events,
		   cq->got_comp_event, "ibv_ack_cq_events");
	await_acks(object, "ibv_destroy_cq", &ibv->async_events_completed, object->async_events,
		   object->got_async_event, "ibv_ack_async_event");
}

static void after_destroy(struct object *object)
{
	disarm((struct checked_cq *)object);
	stop_patrolling((struct checked_cq *)object);
}

static void release(struct object *object)
{
	xroce_release_cq(&((struct checked_cq *)object)->real->ibv);
}

const struct object_kind cq_kind = { "cq", true, before_destroy, after_destroy, release };

static int real_size(struct ibv_context *context, uint64_t wanted)
{
	uint64_t most = limits_of(context).max_cqe;

	return wanted < most ? wanted : most;
}

/* The real CQ has one entry more, so that an overrun of the program's can be seen. */
static int fit(struct checked_cq *cq, uint32_t size, uint64_t reserve)
{
	struct ibv_cq *ibv = &cq->real->ibv;
	uint64_t wanted = size + reserve + 1;
	int err = 0;

	if (wanted > cq->real->ring.depth) {
		wanted = real_size(ibv->context, wanted);
		if (wanted > cq->real->ring.depth)
			err = xroce_cq_ops.resize_cq(ibv, wanted);
	}
	if (!err) {
		cq->size = size;
		cq->reserve = reserve;
	}
	ibv->cqe = cq->size;
	return err;
}

int reserve_completions(struct checked_cq *cq, uint32_t count)
{
	return fit(cq, cq->size, cq->reserve + count);
}

static int explain_cqe(struct ibv_context *context, int cqe)
{
	return explain_size("cqe", cqe, 1, limits_of(context).max_cqe, "max_cqe");
}

/* Turns the program's attributes into those of the real CQ. Returns 0 or an errno. */
static int prepare(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr)
{
	int err = explain_cqe(context, attr->cqe) ?:
		  explain_size("comp_vector", (int)attr->comp_vector, 0,
			       context->num_comp_vectors - 1, "the last vector");

	if (err)
		return err;
	attr->cqe = real_size(context, attr->cqe + 1);
	if (!attr->channel)
		return 0;
	attr->channel = private_channel(context);
	return attr->channel ? 0 : errno;
}

static int adopt(struct ibv_context *context, struct xroce_cq *real,
		 const struct ibv_cq_init_attr_ex *attr)
{
	struct xroce_listener listener = {};
	struct checked_cq *cq;
	int err = 0;

	real->ibv.context = context;
	if (attr->channel)
		err = xroce_create_listener(context, &listener, real, attr->channel->fd);
	if (err) {
		xroce_cq_ops.destroy_cq(&real->ibv);
		return err;
	}

	cq = add_object(sizeof(*cq), &(struct object){
		.ibv = real, .kind = &cq_kind, .context = context, .handle = real->ibv.handle,
		.parents = { real->parent },
	});
	xroce_hold_cq(&real->ibv);
	cq->real = real;
	cq->size = attr->cqe;
	real->ibv.cqe = attr->cqe;
	cq->dice = new_dice();
	cq->listener = listener;
	cq->channel_fd = attr->channel ? attr->channel->fd : -1;
	TAILQ_INIT(&cq->hidden[0]);
	TAILQ_INIT(&cq->hidden[1]);
	TAILQ_INIT(&cq->visible);
	if (attr->channel)
		start_patrolling(cq);
	return 0;
}

static void *create(struct ibv_context *context, const struct ibv_cq_init_attr_ex *attr,
		    const char *verb)
{
	struct ibv_cq_init_attr_ex real_attr = {
		.cqe = attr->cqe,
		.channel = attr->channel,
		.comp_vector = attr->comp_vector,
		.wc_flags = attr->wc_flags,
		.comp_mask = attr->comp_mask,
		.flags = attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS ? attr->flags : 0,
		.parent_domain = attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD ? attr->parent_domain :
									      NULL,
	};
	void *real = NULL;
	int err;

	lock();
	err = prepare(context, &real_attr);
	if (!err) {
		real = xroce_cq_ops.create_cq_ex(context, &real_attr);
		err = real ? adopt(context, real, attr) : errno;
	}
	report_refusal(verb, NULL, NULL);
	unlock();
	return err ? xroce_fail(NULL, err) : real;
}

static struct ibv_cq *create_cq(struct ibv_context *context, int cqe,
				struct ibv_comp_channel *channel, int vector)
{
	struct ibv_cq_init_attr_ex attr = { .cqe = cqe, .channel = channel, .comp_vector = vector };

	return create(context, &attr, "ibv_create_cq");
}

static struct ibv_cq_ex *create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr)
{
	return create(context, attr, "ibv_create_cq_ex");
}

static int resize_cq(struct ibv_cq *ibv, int cqe)
{
	struct checked_cq *cq;
	int err;

	lock();
	cq = find_object(ibv);
	drain(cq);
	err = explain_cqe(ibv->context, cqe);
	if (!err && (uint32_t)cqe < cq->count)
		err = xroce_refuse("cqe is %d, but the CQ holds %u completions", cqe, cq->count);
	err = err ?: fit(cq, cqe, cq->reserve);
	report_refusal("ibv_resize_cq", &cq->object, NULL);
	unlock();
	return err;
}

static int modify_cq(struct ibv_cq *ibv, struct ibv_modify_cq_attr *attr)
{
	int err = xroce_cq_ops.modify_cq(ibv, attr);

	if (err == EINVAL)
		xroce_refuse(attr->attr_mask ? "cq_period is more than max_cq_period" :
					       "attr_mask is 0");
	return report_if_refused("ibv_modify_cq", ibv, err);
}

static int destroy_cq(struct ibv_cq *ibv)
{
	struct checked_cq *cq = (struct checked_cq *)begin_destroy(ibv);
	int err;

	ibv_ack_cq_events(ibv, ACK_CREDIT);
	err = xroce_cq_ops.destroy_cq(ibv);
	ibv_ack_cq_events(ibv, -ACK_CREDIT);
	if (!err && cq)
		xroce_wait_for_acks(&ibv->mutex, &ibv->cond, &ibv->comp_events_completed,
				    xroce_destroy_listener(ibv->context,
							   &cq->listener).comp_events_reported);
	if (!end_destroy(&cq->object, "ibv_destroy_cq", err))
		return 0;

	/* The checker's thread could not find the CQ meanwhile, and may have dropped its event. */
	lock();
	announce(cq);
	unlock();
	return err;
}

static void cq_event(struct ibv_cq *ibv)
{
	struct checked_cq *cq;

	lock();
	cq = find_object(ibv);
	if (cq) {
		cq->comp_events++;
		cq->got_comp_event = current_site();
	}
	unlock();
}

const struct verbs_context_ops check_cq_ops = {
	.cq_event = cq_event,
	.create_cq = create_cq,
	.create_cq_ex = create_cq_ex,
	.destroy_cq = destroy_cq,
	.modify_cq = modify_cq,
	.resize_cq = resize_cq,
};
