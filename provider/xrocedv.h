/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What xroce offers beyond the standard verbs. Link with -lxroce. */
#ifndef PROVIDER_XROCEDV_H
#define PROVIDER_XROCEDV_H

#include <stdbool.h>
#include <infiniband/verbs.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether @device, from ibv_get_device_list(), is an xroce device. */
bool xrocedv_is_supported(struct ibv_device *device);

/* Carries the events that libibverbs does not know. Its descriptor can be polled. */
struct xrocedv_event_channel {
	struct ibv_context *context;
	int fd;
};

enum xrocedv_event_type {
	XROCEDV_EVENT_ARMED = 1,
};

struct xrocedv_event {
	enum xrocedv_event_type type;
	struct ibv_qp *qp;
};

/* Returns NULL and sets errno if it fails. The calls below return 0 or an errno. */
struct xrocedv_event_channel *xrocedv_create_event_channel(struct ibv_context *context);
/* Fails with EBUSY while a QP that subscribed has not been destroyed. */
int xrocedv_destroy_event_channel(struct xrocedv_event_channel *channel);

/*
 * Asks for an event each time that a connected QP of the channel's context becomes
 * ARMED, and for one at once if it already is. A second call fails with EBUSY.
 */
int xrocedv_subscribe_armed(struct ibv_qp *qp, struct xrocedv_event_channel *channel);

/*
 * Waits for the next event, or fails with EAGAIN if the descriptor is non-blocking.
 * Events need no acknowledgment. Destroying a QP withdraws those that are unread.
 */
int xrocedv_get_event(struct xrocedv_event_channel *channel, struct xrocedv_event *event);

#ifdef __cplusplus
}
#endif

#endif
