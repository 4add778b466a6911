// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Events that libibverbs cannot route, or does not know. They come through listeners: CQs without a
 * ring, whose user handle is the QP.
 */
#include <stdlib.h>
#include <unistd.h>

#include "objects.h"
#include "xrocedv.h"

struct xroce_channel {
	struct xrocedv_event_channel dv;
	struct ibv_comp_channel *completions;
	unsigned int subscribers;	/* accessed atomically */
};

struct ib_uverbs_destroy_cq_resp xroce_destroy_listener(struct ibv_context *context,
							struct xroce_listener *listener)
{
	struct ib_uverbs_destroy_cq_resp resp = {};

	if (listener->exists)
		xroce_destroy(context, IB_USER_VERBS_CMD_DESTROY_CQ, listener->handle,
			      (struct xroce_buffer)BUFFER(resp));
	listener->exists = false;
	return resp;
}

int xroce_create_listener(struct ibv_context *context, struct xroce_listener *listener,
			  void *object, int fd)
{
	struct xroce_cq_request req = { object, .size = 1, .channel_fd = fd };
	int err = xroce_create_cq(context, &req);

	if (!err)
		*listener = (struct xroce_listener){ true, req.handle };
	return err;
}

/*
 * The kernel reports an XRC target's events only to the process that created it. A listener's
 * events reach the listener's process, and libibverbs takes the kind of object from the event's
 * type.
 */
int xroce_listen_to_target(struct xroce_qp *qp)
{
	return xroce_create_listener(qp->verbs.qp.context, &qp->events, &qp->verbs.qp, -1) ?:
	       xroce_listen(&qp->verbs.qp, XROCE_METHOD_LISTEN, qp->events.handle);
}

uint32_t xroce_stop_listening(struct xroce_qp *qp)
{
	xroce_destroy_listener(qp->verbs.qp.context, &qp->armings);
	if (qp->channel)
		__atomic_fetch_sub(&qp->channel->subscribers, 1, __ATOMIC_RELEASE);
	return xroce_destroy_listener(qp->verbs.qp.context, &qp->events).async_events_reported;
}

int xroce_join_domain(struct xroce_xrcd *xrcd)
{
	return xroce_create_listener(xrcd->ibv.context, &xrcd->membership, NULL, -1) ?:
	       xroce_join_xrcd(xrcd->ibv.context, xrcd->handle, xrcd->membership.handle);
}

void xroce_leave_domain(struct xroce_xrcd *xrcd)
{
	xroce_destroy_listener(xrcd->ibv.context, &xrcd->membership);
}

struct xrocedv_event_channel *xrocedv_create_event_channel(struct ibv_context *context)
{
	struct xroce_channel *channel;

	if (!xrocedv_is_supported(context->device))
		return xroce_fail(NULL, EOPNOTSUPP);
	channel = calloc(1, sizeof(*channel));
	if (!channel)
		return NULL;
	channel->completions = ibv_create_comp_channel(context);
	if (!channel->completions)
		return xroce_fail(channel, errno);
	channel->dv = (struct xrocedv_event_channel){ context, channel->completions->fd };
	return &channel->dv;
}

int xrocedv_destroy_event_channel(struct xrocedv_event_channel *dv)
{
	struct xroce_channel *channel = (struct xroce_channel *)dv;

	if (__atomic_load_n(&channel->subscribers, __ATOMIC_ACQUIRE))
		return EBUSY;
	ibv_destroy_comp_channel(channel->completions);
	free(channel);
	return 0;
}

static int subscribe(struct xroce_qp *qp, struct xroce_channel *channel)
{
	struct ibv_qp *ibv = &qp->verbs.qp;
	int err;

	if (qp->channel)
		return EBUSY;
	err = xroce_create_listener(ibv->context, &qp->armings, ibv, channel->dv.fd) ?:
	      xroce_listen(ibv, XROCE_METHOD_LISTEN_ARMED, qp->armings.handle);
	if (err) {
		xroce_destroy_listener(ibv->context, &qp->armings);
		return err;
	}
	qp->channel = channel;
	__atomic_fetch_add(&channel->subscribers, 1, __ATOMIC_RELAXED);
	return 0;
}

int xrocedv_subscribe_armed(struct ibv_qp *qp, struct xrocedv_event_channel *channel)
{
	int err;

	if (qp->context != channel->context)
		return EINVAL;
	pthread_mutex_lock(&qp->mutex);
	err = subscribe((struct xroce_qp *)qp, (struct xroce_channel *)channel);
	pthread_mutex_unlock(&qp->mutex);
	return err;
}

int xrocedv_get_event(struct xrocedv_event_channel *channel, struct xrocedv_event *event)
{
	struct ib_uverbs_comp_event_desc desc;
	ssize_t len = read(channel->fd, &desc, sizeof(desc));

	if (len != sizeof(desc))
		return len < 0 ? errno : EIO;
	*event = (struct xrocedv_event){
		.type = XROCEDV_EVENT_ARMED,
		.qp = (struct ibv_qp *)(uintptr_t)desc.cq_handle,
	};
	return 0;
}
