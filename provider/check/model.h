/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The adapter that a checked program sees. The program posts into a ring that only the checker
 * reads, and polls a list that only the checker fills. Each work request is a struct request in
 * between, whose address is the wr_id that the device gets.
 *
 * The checker's lock guards all of it.
 */
#ifndef XROCE_PROVIDER_CHECK_MODEL_H
#define XROCE_PROVIDER_CHECK_MODEL_H

#include "finding.h"

/* Bytes that an outstanding request will write. The spaces are kept apart. */
struct claim {
	uint64_t space;
	uint64_t start;
	uint64_t end;
	struct request *request;	/* NULL unless the claim is in force */
};

/* One scatter entry of a request. */
struct span {
	LIST_ENTRY(span) link;		/* in the region's list */

	struct request *request;
	struct xroce_sge sge;
	struct checked_mr *mr;		/* held; NULL if the key is unknown */
	struct claim claim;
	uint32_t checksum;		/* of the bytes to be sent, as they were at the post */
	bool has_checksum;
};

enum request_state {
	HELD,		/* the device does not have it yet */
	STARTED,
	FINISHED,	/* the device has completed it */
};

TAILQ_HEAD(request_list, request);

/* It lives until its completion, or a later one of its queue, has been polled. */
struct request {
	TAILQ_ENTRY(request) link;	/* in its work queue */
	TAILQ_ENTRY(request) cq_link;
	TAILQ_ENTRY(request) watch_link;

	struct site *site;
	uint64_t wr_id;
	enum request_state state;
	uint64_t length;
	bool has_slot;			/* a reset frees it, even if the completion stays */
	bool thorough;			/* its buffers get the costly checks too */
	bool blamed;			/* a finding has explained why it will fail */

	struct xroce_cqe cqe;
	struct request_list *cq_list;	/* where its completion waits, or NULL */
	uint64_t due_poll;		/* the completion stays hidden until this poll of the CQ */

	struct receive_queue *rq;	/* NULL for a send, which has the fields below instead */
	struct checked_qp *qp;
	struct xroce_send_wqe *wqe;
	uint64_t serial;
	bool signaled;
	bool overtaken;			/* the next request was started first */
	bool split;			/* its last bytes were written first */
	bool watched;			/* see buffer.c */
	struct claim remote;
	bool tried;			/* the next two fields are set */
	bool peer_seen;
	struct xroce_verdict verdict;	/* what the peer would say to it */

	uint32_t num_spans;
	struct span spans[];
};

struct checked_mr {
	struct object object;
	uint32_t key;
	uint64_t iova;
	uint64_t address;
	uint64_t length;
	bool foreign;		/* @address is made up */
	bool unimported;
	const struct site *deregistered;
	LIST_HEAD(, span) spans;
};

/* A QP's own, or an SRQ. */
struct receive_queue {
	struct object *owner;
	struct ibv_pd *pd;
	struct checked_cq *cq;		/* held; NULL except for an XRC SRQ */
	struct request_list requests;
	uint32_t size;
	uint32_t max_sge;		/* 0 if the QP has no such queue */
	uint32_t count;
};

struct checked_srq {
	struct object object;
	struct receive_queue rq;
};

enum arming { NOT_ARMED, ARMED_SOLICITED, ARMED_ALL };

struct checked_cq {
	struct object object;
	struct xroce_cq *real;		/* held */
	uint32_t size;			/* as the program has asked */
	uint64_t reserve;		/* the device completes unsignaled sends too */
	struct dice dice;

	struct request_list hidden[2];	/* sends and receives, which keep no order between them */
	struct request_list visible;
	uint32_t count;			/* of all three lists */
	uint32_t failures;		/* those of them with an error */
	uint32_t promised;		/* signaled sends that have no completion yet */
	bool too_small;			/* a post has been reported for that */
	bool overrun;

	uint64_t polls;
	uint64_t polled_at;
	pid_t poller;
	bool found_empty;		/* by the last poll, and it has not been armed since */
	LIST_HEAD(, checked_qp) full_qps;

	/* The real CQ wakes the checker, and this listener wakes the program. */
	struct xroce_listener listener;
	int channel_fd;
	enum arming armed;
	uint32_t comp_events;		/* how many the program has got */
	const struct site *got_comp_event;

	/* These are sleep.c's. */
	LIST_ENTRY(checked_cq) suspect_link;
	LIST_ENTRY(checked_cq) patrol_link;
	uint32_t unannounced;		/* the completions from before the arming */
	const struct site *armed_by;
	pid_t armer;
	uint64_t armed_at;
	uint64_t look_at;
	bool patrolled;
};

struct checked_qp {
	struct object object;
	struct ibv_qp *ibv;
	struct xroce_qp *real;		/* the same address */
	enum ibv_qp_type type;
	uint32_t number;
	struct checked_cq *send_cq;	/* these three are held, or NULL */
	struct checked_cq *recv_cq;
	struct checked_srq *srq;
	struct receive_queue rq;
	struct dice dice;

	/* Held while the provider writes into @shadow. The checker's lock nests inside it. */
	pthread_mutex_t post_lock;
	struct xroce_ring_header *shadow;	/* stands in for the header of @real->sq */
	struct xroce_ring device_sq;
	struct ibv_qp_ex builder;	/* the provider's ibv_wr_*() functions */
	uint32_t size;			/* max_send_wr, as the program has asked */
	bool signal_all;

	struct request_list sends;
	struct request *unfinished;	/* the first whose outcome is still open, or NULL */
	struct request *held;		/* the first that is held, or NULL */
	uint32_t signaled;		/* how many of @sends will have a completion */
	uint32_t in_flight;		/* WQEs that the device has */
	bool tail_in_flight;		/* one of them is the end of a split write */
	uint64_t serials;

	/* These are schedule.c's. */
	TAILQ_ENTRY(checked_qp) waiting_link;
	bool waiting;
	uint64_t due_poll;
	uint64_t not_before;
	uint64_t deadline;

	/* These are buffer.c's. */
	uint64_t last_read;
	uint64_t fenced_read;
	uint64_t answered;
	uint32_t heard_psn;

	/* A full send queue that the program has yet to deal with. */
	LIST_ENTRY(checked_qp) full_link;
	uint64_t *unpolled;
	struct site *met_full_queue;
	pid_t full_poster;
	uint64_t full_since;

	/* The connection, as the program has set it up. */
	struct ibv_qp_attr attr;
	const struct site *to_rtr;
	const struct site *to_rts;
	bool was_reset;
	bool compared;			/* with the peer, on MTU and PSN */
	unsigned int tries_to_compare;
	bool compared_depth;
	bool mtu_differs;		/* these two have been reported */
	bool too_deep;

	/* These are migration.c's. */
	const struct site *rearmed;
	uint64_t rearmed_at;
	uint64_t serials_at_rearm;
	bool may_migrate;		/* REARM was asked for since the last migration */
	bool has_migrated;		/* since the checker last looked */
	bool knows_armed;
	int unread_migrations;
};

static inline bool is_reliable(const struct checked_qp *qp)
{
	return qp->type == IBV_QPT_RC || qp->type == IBV_QPT_XRC_SEND;
}

/* Returns the device's view of the QP. If there is none, its state is IBV_QPS_ERR. */
struct ibv_qp_attr query_attr(const struct checked_qp *qp);

/* Once a QP has failed, its buffers are the program's again, whether or not it has polled. */
static inline bool is_working(const struct checked_qp *qp)
{
	return query_attr(qp).qp_state < IBV_QPS_SQE;
}

/* Finds the region with @key, even if it was lately deregistered. @context NULL means any. */
struct checked_mr *find_region(const struct ibv_context *context, uint32_t key);
/* Returns the QP at the other end of @qp, if this process has it. It walks all objects. */
struct checked_qp *find_own_peer(const struct checked_qp *qp);

extern const struct object_kind qp_kind, cq_kind;
extern const struct verbs_context_ops check_domain_ops, check_region_ops, check_cq_ops,
	check_poll_ops, check_srq_ops, check_qp_ops, check_modify_ops, check_post_ops;

#endif
