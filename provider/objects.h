/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The objects that more than one file of the provider handles, and each file's verbs. */
#ifndef XROCE_PROVIDER_OBJECTS_H
#define XROCE_PROVIDER_OBJECTS_H

#include "ring.h"

struct xroce_listener {
	bool exists;
	uint32_t handle;
};

/*
 * Each structure starts with the one that the program sees, so a cast leads from that to the whole.
 */

struct xroce_context {
	struct verbs_context verbs;
	const struct xroce_device_page *page;
	struct verbs_context_ops inner;		/* what gate/ passes a call on to */
	bool checked;				/* by `xroce check` */
};

struct xroce_xrcd {
	struct ibv_xrcd ibv;
	uint32_t handle;
	struct xroce_listener membership;
};

struct xroce_ah {
	struct ibv_ah ibv;
	uint32_t number;
};

struct xroce_srq {
	struct ibv_srq ibv;
	struct xroce_ring ring;
	uint32_t max_sge;
	uint32_t number;	/* 0 unless XRC */
	struct ibv_cq *cq;	/* NULL unless XRC */
	struct ibv_pd *parent;	/* see xroce_hold_parent() */
	unsigned int holders;	/* see xroce_hold_cq(); atomic */
};

struct xroce_cq {
	union {
		struct ibv_cq ibv;
		struct ibv_cq_ex ex;
	};
	struct xroce_ring ring;
	pthread_spinlock_t arm_lock;	/* holds off a resize; nests inside the ring's lock */
	unsigned int holders;		/* see xroce_hold_cq(); atomic */
	struct ibv_pd *parent;		/* see xroce_hold_parent() */

	/* Held from ibv_start_poll() to ibv_end_poll(). No other verb waits for it. */
	pthread_spinlock_t batch_lock;
	struct ibv_wc current;
	uint64_t monotonic;
	uint64_t wallclock;
};

struct xroce_cq_request {
	void *object;		/* what its events carry */
	uint32_t size;
	uint32_t vector;
	int channel_fd;		/* or -1 */
	bool timestamps;
	struct xroce_create_cq_resp *resp;	/* NULL for a listener */
	uint32_t handle;
};

struct xroce_qp {
	struct verbs_qp verbs;
	struct xroce_ring sq;
	struct xroce_ring rq;
	struct ibv_qp_cap cap;
	struct ibv_pd *parent;		/* see xroce_hold_parent() */
	uint64_t operations;		/* a bit for each opcode that its type and device allow */

	uint32_t build_index;		/* this and the next are valid from ibv_wr_start() on */
	int build_error;
	int (*wr_complete)(struct ibv_qp_ex *ex);	/* what gate/ passes that call on to */

	struct xroce_listener events;	/* in use only for an XRC target */
	struct xroce_listener armings;
	struct xroce_channel *channel;	/* where the events for ARMED go */
};

static inline struct xroce_context *xroce_context(struct ibv_context *context)
{
	return (void *)((char *)context - offsetof(struct verbs_context, context));
}

static inline const struct xroce_profile *xroce_profile(struct ibv_context *context)
{
	return &xroce_context(context)->page->profile;
}

/* Puts the verbs that @ops has over those that the context has so far. */
void xroce_add_ops(struct xroce_context *context, const struct verbs_context_ops *ops);
/* Returns 0, or the errno with which opening the device is to fail. */
int xroce_gate_open(struct ibv_context *context, bool imported);

#define XROCE_TIMESTAMPS \
	(IBV_WC_EX_WITH_COMPLETION_TIMESTAMP | IBV_WC_EX_WITH_COMPLETION_TIMESTAMP_WALLCLOCK)

void xroce_add_readers(struct ibv_cq_ex *ex);
/* Gives a CQE to the program. @wc may be the CQ's @current. */
void xroce_read_cqe(struct xroce_cq *cq, struct ibv_wc *wc, const struct xroce_cqe *cqe);
/* Returns 0, or the negative errno with which polling a failed CQ ends. */
int xroce_cq_error(uint32_t ring_flags);

/*
 * Once its device has gone, a program may destroy its objects in any order. So a CQ or an SRQ keeps
 * its memory while an object that is attached to it holds it. All four functions accept NULL.
 */
void xroce_hold_cq(struct ibv_cq *cq);
void xroce_release_cq(struct ibv_cq *cq);
void xroce_hold_srq(struct ibv_srq *srq);
void xroce_release_srq(struct ibv_srq *srq);

bool xroce_is_parent_domain(const struct ibv_pd *pd);
/* Keeps @pd from being deallocated and returns it, if it is a parent domain. Both accept NULL. */
struct ibv_pd *xroce_hold_parent(struct ibv_pd *pd);
void xroce_release_parent(struct ibv_pd *parent);

/* Each of these three returns 0 or an errno. The first fills in all that goes with @mr's handle. */
int xroce_query_mr(struct ibv_mr *mr, uint64_t *iova);
int xroce_copy_dm(struct ibv_dm *dm, struct xroce_dm_copy copy);
/* Makes a CQ or a listener in the kernel, and fills in its handle and its size. */
int xroce_create_cq(struct ibv_context *context, struct xroce_cq_request *req);

/* Removes the CQEs of @queue: those of @qp, or all if @qp is NULL. @cq may be NULL. */
void xroce_remove_completions(struct ibv_cq *cq, struct xroce_ring *queue, const struct ibv_qp *qp);
/* After a reset of @queue, removes its failed CQEs and frees all of its slots. */
void xroce_reset_queue(struct ibv_cq *cq, struct xroce_ring *queue);

void xroce_add_builder(struct xroce_qp *qp);

/* Its events carry @object. Completion events go to the channel @fd. Returns 0 or an errno. */
int xroce_create_listener(struct ibv_context *context, struct xroce_listener *listener,
			  void *object, int fd);
/* Returns how many events the program has got from it. */
struct ib_uverbs_destroy_cq_resp xroce_destroy_listener(struct ibv_context *context,
							struct xroce_listener *listener);

/* Returns 0 or an errno. */
int xroce_listen_to_target(struct xroce_qp *qp);
/* Returns how many async events the program has got through listeners. */
uint32_t xroce_stop_listening(struct xroce_qp *qp);

/*
 * Tells the driver that this process has the domain open, since the core does not. Returns 0 or an
 * errno.
 */
int xroce_join_domain(struct xroce_xrcd *xrcd);
void xroce_leave_domain(struct xroce_xrcd *xrcd);

extern const struct verbs_context_ops xroce_context_ops;
extern const struct verbs_context_ops xroce_query_ops;
extern const struct verbs_context_ops xroce_pd_ops;
extern const struct verbs_context_ops xroce_mr_ops;
extern const struct verbs_context_ops xroce_dm_ops;
extern const struct verbs_context_ops xroce_domain_ops;
extern const struct verbs_context_ops xroce_cq_ops;
extern const struct verbs_context_ops xroce_poll_ops;
extern const struct verbs_context_ops xroce_srq_ops;
extern const struct verbs_context_ops xroce_qp_ops;
extern const struct verbs_context_ops xroce_attr_ops;
extern const struct verbs_context_ops xroce_post_ops;
extern const struct verbs_context_ops xroce_gate_domain_ops;
extern const struct verbs_context_ops xroce_gate_memory_ops;
extern const struct verbs_context_ops xroce_gate_queue_ops;

#endif
