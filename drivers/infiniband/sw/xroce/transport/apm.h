/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Automatic path migration (APM). A QP has a primary path, which carries all of its packets, and
 * may have an alternate path. It is in one of three states:
 *
 * MIGRATED sends MigReq = 1, and becomes REARM when software asks.
 * REARM sends MigReq = 0, and becomes ARMED when the peer does too.
 * ARMED sends MigReq = 0. It swaps the two paths and becomes MIGRATED when software asks, when
 * its retries run out, when its port goes down, or when the peer sends MigReq = 1 on the
 * alternate path.
 *
 * The two ends never change state at the same moment, and packets come late. So a QP that has
 * migrated first goes on sending MigReq = 1, even in REARM, until it hears its peer on the new
 * path. And in REARM, or soon after a migration, a QP believes that its peer has changed paths
 * only after a hold-off time in which it has heard nothing else.
 *
 * A reliable QP may be idle, so it tells its peer of each change of state with a probe.
 */
#ifndef XROCE_TRANSPORT_APM_H
#define XROCE_TRANSPORT_APM_H

#include "object/cause.h"
#include "transport/probe.h"

struct xroce_path {
	struct xroce_flow flow;
	bool loaded;		/* if not, only the port and the timeout are set */
	bool is_backup;		/* the driver has loaded it, not the program */
	u8 timeout;
	u8 sgid_index;
	u8 static_rate;
	u8 dmac[ETH_ALEN];	/* as the RDMA core has resolved it, or zeros */
};

/* What the software that has loaded the alternate path wants of APM. For a program, all is zero. */
struct xroce_apm_options {
	bool no_events;
	bool follow_unarmed;			/* follow a peer that migrates, even in MIGRATED */
	void (*entered)(struct xroce_qp *qp);	/* is called by xroce_apm_enter() */
};

struct xroce_apm {
	enum ib_mig_state state;
	u32 count;		/* of migrations */
	bool error_reported;	/* PATH_MIG_ERR was raised in this state */
	bool unconfirmed;	/* the peer has yet to follow the last migration */
	bool owes_answer;	/* the peer has sent a probe */
	u64 settled_at;		/* until then, packets from before the last migration may arrive */
	u64 holdoff_until;	/* 0 unless the peer seems to have changed paths */
	struct xroce_probe probe;	/* runs while the peer may not have seen this state */
	struct xroce_apm_options options;
};

/* The path that a packet has come by. The first two belong to the connection. */
enum xroce_origin {
	XROCE_FROM_PRIMARY,
	XROCE_FROM_UNSETTLED,	/* one of the two, while it is open which one the peer is on */
	XROCE_FROM_ALTERNATE,
	XROCE_FROM_ELSEWHERE,
};

static inline bool xroce_came_by(const struct xroce_path *path, const struct xroce_flow *flow)
{
	return path->loaded && xroce_flows_opposite(&path->flow, flow);
}

/* Does what a program's ib_modify_qp() asks. @new_path: the same call has changed the alternate. */
void xroce_apm_request(struct xroce_qp *qp, enum ib_mig_state state, bool new_path);
/* Enters @state, or starts it again, and probes the peer. The paths stay as they are. */
void xroce_apm_enter(struct xroce_qp *qp, enum ib_mig_state state, enum xroce_cause cause);
/* Swaps the two paths, and sends what is unacknowledged again. */
void xroce_apm_migrate(struct xroce_qp *qp, enum xroce_cause cause);

/* Whether both ends are armed, as far as this one can know. */
bool xroce_apm_ready(const struct xroce_qp *qp);
/* If the QP is armed, tells the listeners that have not heard of it. */
void xroce_apm_repeat_armed(struct xroce_qp *qp);

/* These two migrate an armed QP, and return true if they did. */
bool xroce_apm_retries_exceeded(struct xroce_qp *qp);
bool xroce_apm_ports_changed(struct xroce_qp *qp, unsigned long live_ports);

/* Follows the peer's path and its MigReq bit. */
enum xroce_origin xroce_apm_receive(struct xroce_qp *qp, const struct xroce_packet *pkt, u64 now);
void xroce_apm_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now);
u64 xroce_apm_deadline(const struct xroce_qp *qp);

#endif
