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

/*
 * The numbers of `rdma resource show` and `xroce status`; a QP's is its qp_num. These and
 * the label calls return 0 or an errno, which is EOPNOTSUPP for another driver's object.
 */
int xrocedv_get_ctxn(struct ibv_context *context, uint32_t *ctxn);
int xrocedv_get_pdn(struct ibv_pd *pd, uint32_t *pdn);
int xrocedv_get_cqn(struct ibv_cq *cq, uint32_t *cqn);
int xrocedv_get_mrn(struct ibv_mr *mr, uint32_t *mrn);
/* Not the number that a peer sends, which ibv_get_srq_num() returns. */
int xrocedv_get_srqn(struct ibv_srq *srq, uint32_t *srqn);
int xrocedv_get_xrcdn(struct ibv_xrcd *xrcd, uint32_t *xrcdn);

#define XROCEDV_MAX_LABEL 31

/*
 * Dumps, `xroce status` and `xroce watch` show a label to everyone. It is printable ASCII
 * without quotes (or EINVAL), of XROCEDV_MAX_LABEL characters at most (or ENAMETOOLONG).
 * NULL or "" takes it away.
 */
int xrocedv_set_pd_label(struct ibv_pd *pd, const char *label);
int xrocedv_set_qp_label(struct ibv_qp *qp, const char *label);
int xrocedv_set_cq_label(struct ibv_cq *cq, const char *label);
int xrocedv_set_mr_label(struct ibv_mr *mr, const char *label);
int xrocedv_set_srq_label(struct ibv_srq *srq, const char *label);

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
