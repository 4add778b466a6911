/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The objects that more than one file of the provider handles, and each file's verbs. */
#ifndef XROCE_PROVIDER_OBJECTS_H
#define XROCE_PROVIDER_OBJECTS_H

#include "ring.h"

struct xroce_listener {
	bool exists;
	uint32_t handle;
};

/* Each starts with what the program sees, so a cast leads from that to the whole. */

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
	struct ibv_cq *cq;	/* likewise */
	unsigned int holders;	/* see xroce_hold_cq(); atomic */
};

struct xroce_cq {
	union {
		struct ibv_cq ibv;
		struct ibv_cq_ex ex;
	};
	struct xroce_ring ring;
	pthread_spinlock_t arm_lock;	/* keeps a resize away; taken inside the ring's */
	unsigned int holders;		/* atomic */

	/* Held from ibv_start_poll() to ibv_end_poll(). No other verb waits for it. */
	pthread_spinlock_t batch_lock;
	struct ibv_wc current;
	uint64_t monotonic;
	uint64_t wallclock;
};

struct xroce_qp {
	struct verbs_qp verbs;
	struct xroce_ring sq;
	struct xroce_ring rq;
	struct ibv_qp_cap cap;
	uint64_t operations;		/* a bit for each opcode that its type has */

	uint32_t build_index;		/* these two from ibv_wr_start() on */
	int build_error;

	struct xroce_listener events;	/* of an XRC target */
	struct xroce_listener armings;
	struct xroce_channel *channel;	/* where those go */
};

void xroce_add_readers(struct ibv_cq_ex *ex);

/*
 * Once its device has gone, a program may destroy its objects in any order. So a CQ or an SRQ
 * keeps its memory while something that is attached to it holds it. All four take NULL.
 */
void xroce_hold_cq(struct ibv_cq *cq);
void xroce_release_cq(struct ibv_cq *cq);
void xroce_hold_srq(struct ibv_srq *srq);
void xroce_release_srq(struct ibv_srq *srq);

/* Removes the completions from @queue: those of @qp, or if that is NULL, all. @cq may be NULL. */
void xroce_remove_completions(struct ibv_cq *cq, struct xroce_ring *queue, const struct ibv_qp *qp);
/* After a reset: removes the failed completions from @queue, and frees all of its places. */
void xroce_reset_queue(struct ibv_cq *cq, struct xroce_ring *queue);

void xroce_add_builder(struct xroce_qp *qp);

/* Returns 0 or an errno. */
int xroce_listen_to_target(struct xroce_qp *qp);
/* Returns how many async events the program has got through listeners. */
uint32_t xroce_stop_listening(struct xroce_qp *qp);

/* The kernel's core tells no driver who opens a domain that exists. Returns 0 or an errno. */
int xroce_join_domain(struct xroce_xrcd *xrcd);
void xroce_leave_domain(struct xroce_xrcd *xrcd);

extern const struct verbs_context_ops xroce_query_ops;
extern const struct verbs_context_ops xroce_domain_ops;
extern const struct verbs_context_ops xroce_cq_ops;
extern const struct verbs_context_ops xroce_poll_ops;
extern const struct verbs_context_ops xroce_srq_ops;
extern const struct verbs_context_ops xroce_qp_ops;
extern const struct verbs_context_ops xroce_attr_ops;
extern const struct verbs_context_ops xroce_post_ops;

#endif
