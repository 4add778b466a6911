/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The steps that every verbs program takes. Each exits with a message if it fails. */
#ifndef XROCE_EXAMPLES_COMMON_H
#define XROCE_EXAMPLES_COMMON_H

#include <stdbool.h>
#include <infiniband/verbs.h>

#define REMOTE_ACCESS (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC)

/* One of a device's own IP addresses. */
struct address {
	union ibv_gid gid;
	uint8_t port;
	uint8_t gid_index;
};

/* Exits unless @ok, naming @what and errno. */
void must(bool ok, const char *what);
/* For the verbs that return an errno. */
void must_succeed(int err, const char *what);

double seconds_now(void);
/* Returns its exit status. */
int run_command(char **command);

struct ibv_context *open_device(const char *name);
struct ibv_pd *alloc_pd(struct ibv_context *context);
struct ibv_cq *create_cq(struct ibv_context *context, int size, struct ibv_comp_channel *channel);
struct address find_address(struct ibv_context *context, const char *text);
struct ibv_ah_attr path_to(const struct address *from, const union ibv_gid *to);

/* What an RC, UC or XRC QP needs on its way to RTS. The ACK timeout is 4.096 us * 2^@timeout. */
struct ibv_qp_attr connection_attr(struct ibv_ah_attr path, uint32_t peer_qpn, uint8_t timeout);
/* Takes one step of that way, with the attributes that it requires and those in @more. */
void advance_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, enum ibv_qp_state state, int more);
/* The same, but it returns an errno. */
int try_to_advance_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, enum ibv_qp_state state,
		      int more);
/* Takes those from RESET to @last. */
void bring_up_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, enum ibv_qp_state last);
/* Takes all three. */
void connect_qp(struct ibv_qp *qp, struct ibv_ah_attr path, uint32_t peer_qpn, uint8_t timeout);
/* The QP is armed once its peer has done the same. */
void load_alternate_path(struct ibv_qp *qp, struct ibv_ah_attr path, uint8_t timeout);
void set_migration(struct ibv_qp *qp, enum ibv_mig_state state);
struct ibv_qp_attr query_qp(struct ibv_qp *qp);

/* With @fd -1, a domain of the caller's own. */
struct ibv_xrcd *open_xrcd(struct ibv_context *context, int fd);
struct ibv_srq *create_xrc_srq(struct ibv_xrcd *xrcd, struct ibv_pd *pd, struct ibv_cq *cq);
struct ibv_qp *create_xrc_target(struct ibv_xrcd *xrcd);
struct ibv_qp *open_xrc_target(struct ibv_xrcd *xrcd, uint32_t qpn);	/* may return NULL */
/* RC, UC, UD or an XRC initiator, with queues of QUEUE_DEPTH. @srq may be NULL. */
struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_cq *cq, struct ibv_srq *srq,
			 enum ibv_qp_type type);

#define QUEUE_DEPTH 64

#endif
