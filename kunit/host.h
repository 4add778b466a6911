/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * One end of a simulated connection: the driver's real QP, CQ, SRQ and memory
 * region, with no device around them. Everything is freed when the test ends.
 */
#ifndef XROCE_KUNIT_HOST_H
#define XROCE_KUNIT_HOST_H

#include <kunit/test.h>

#include "object/mr.h"
#include "transport/attr.h"
#include "transport/failover.h"
#include "transport/transport.h"

#define SIM_MEMORY	SZ_256K
#define SIM_IOVA	0x7000000000ULL
#define SIM_DEPTH	64
#define SIM_MTU		256
#define SIM_INLINE	512U
#define SIM_ALL_ACCESS	(IB_ACCESS_LOCAL_WRITE | XROCE_REMOTE_RIGHTS | IB_ACCESS_FLUSH_GLOBAL)

struct sim_host {
	struct kunit *test;
	int id;			/* 0 or 1 */
	struct xroce_hca hca;
	struct ib_pd pd;
	struct ib_xrcd xrcd;
	struct xroce_cq send_cq;
	struct xroce_cq recv_cq;
	struct ib_qp ibqp;
	struct xroce_qp qp;
	struct xroce_association association;	/* has no HCA until the first backup */
	unsigned long dead_ports;
	u32 peer_qpn;
	struct xroce_ibsrq *srq;	/* receives go here if there is one */
	u8 *memory;
	u32 key;			/* for all of @memory, with all rights */
	int events[IB_EVENT_WQ_FATAL + 1];
	bool needs_poll;
	u64 longest_wait;		/* for an answer to its oldest packet */
};

/* A send request. The fields that are zero mean the host's own key and no flags. */
struct sim_send {
	u64 id;
	enum ib_wr_opcode opcode;
	u8 flags;
	u32 offset;		/* in the sender's memory */
	u32 length;
	u32 pieces;		/* split into this many scatter entries */
	u32 lkey;
	u64 remote;		/* an offset in the peer's memory */
	u32 rkey;		/* also the key to invalidate */
	u32 srqn;
	u64 compare_add;
	u64 swap;
	u8 flush_type;
	u8 flush_level;
	bool unsignaled;
};

/* An XRC target gets an SRQ anyway, and an RC QP if @shared. */
struct sim_host *xroce_sim_host(struct kunit *test, int id, enum ib_qp_type type, bool shared);
/* These end a host's QP, or all of it, before its test does. */
void xroce_sim_destroy_qp(struct sim_host *host);
void xroce_sim_host_destroy(struct sim_host *host);

/* Registers @length bytes of the host's memory from @offset on, at SIM_IOVA + @offset. */
struct xroce_mr *xroce_sim_mr(struct sim_host *host, const struct ib_pd *pd, u32 offset, u32 length,
			      int access);

/* Makes an MR for FRWR, in the host's PD. */
struct xroce_mr *xroce_sim_frwr_mr(struct sim_host *host, u32 capacity);
/* Makes an MW in the host's PD, not yet bound. */
struct xroce_mr *xroce_sim_mw(struct sim_host *host, enum ib_mw_type type);
void xroce_sim_dereg(struct sim_host *host, struct xroce_mr *mr);
/* An XRC SRQ, or without @xrcd a plain one. */
struct xroce_ibsrq *xroce_sim_srq(struct sim_host *host, struct ib_pd *pd, struct ib_xrcd *xrcd);
void xroce_sim_destroy_srq(struct sim_host *host, struct xroce_ibsrq *srq);

/* Makes room for a max_dest_rd_atomic of @depth. A host begins with room for 16. */
void xroce_sim_resp_res(struct sim_host *host, u32 depth);

/* Port 1 speaks IPv4, and port 2 IPv6. */
struct xroce_flow xroce_sim_flow(int from, u8 port);
/* Values that are right for every transition; the primary path is port 1, the alternate 2. */
struct ib_qp_attr xroce_sim_attr(const struct sim_host *host, u32 psn);
int xroce_sim_modify(struct sim_host *host, const struct ib_qp_attr *attr, int mask);
/* What the step up to @state requires. */
int xroce_sim_mask(const struct sim_host *host, enum ib_qp_state state);
/* Steps up from the present state. */
void xroce_sim_raise(struct sim_host *host, struct ib_qp_attr attr, enum ib_qp_state state);
void xroce_sim_set_state(struct sim_host *host, enum ib_qp_state state);

/* The immediate data of a request is its ID. */
void xroce_sim_post_send(struct sim_host *host, const struct sim_send *send);
void xroce_sim_post_recv_sge(struct sim_host *host, u64 id, struct ib_sge *sge, int num_sge);
void xroce_sim_post_recv(struct sim_host *host, u64 id, u32 offset, u32 length);

/* Takes the next completion, which must be that of @id, with @status. */
struct ib_wc xroce_sim_expect(struct sim_host *host, struct xroce_cq *cq, u64 id,
			      enum ib_wc_status status);
bool xroce_sim_empty(struct xroce_cq *cq);
/* How many events of this type the host has had. */
int xroce_sim_events(struct sim_host *host, enum ib_event_type type);

#endif
