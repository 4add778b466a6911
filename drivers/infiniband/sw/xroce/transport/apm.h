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
 * A reliable QP may be idle, so it tells its peer of each change of state with a probe. That also
 * says how many migrations have gone before it, and so is believed without a hold-off.
 */
#ifndef XROCE_TRANSPORT_APM_H
#define XROCE_TRANSPORT_APM_H

#include "transport/association.h"
#include "transport/probe.h"

struct xroce_path {
	struct xroce_flow flow;
	bool loaded;		/* if not, only the port and the timeout are set */
	u8 timeout;
	u8 sgid_index;
	u8 static_rate;
	u8 dmac[ETH_ALEN];	/* as the RDMA core has resolved it, or zeros */
	struct xroce_association *watch;	/* checks it, if the program has loaded two */
};

struct xroce_apm {
	enum ib_mig_state state;
	u32 count;		/* of migrations */
	u32 epoch;		/* the same, but made equal to the peer's; its probes carry it */
	bool error_reported;	/* PATH_MIG_ERR was raised in this state */
	bool unconfirmed;	/* the peer has yet to follow the last migration */
	bool owes_answer;	/* the peer has sent a probe */
	bool peer_probes;	/* it has ever done so */
	u64 settled_at;		/* until then, packets from before the last migration may arrive */
	u64 holdoff_until;	/* 0 unless the peer seems to have changed paths */
	struct xroce_probe probe;	/* runs while the peer may not have seen this state */
};

static inline bool xroce_came_by(const struct xroce_path *path, const struct xroce_flow *flow)
{
	return path->loaded && xroce_flows_opposite(&path->flow, flow);
}

/* Does what a program's ib_modify_qp() asks. @new_path: the same call has changed the alternate. */
void xroce_apm_request(struct xroce_qp *qp, enum ib_mig_state state, bool new_path);
void xroce_apm_migrate(struct xroce_qp *qp, enum xroce_cause cause);

/* The backup shows its doings through these two, which tell neither the program nor the peer. */
void xroce_apm_set_state(struct xroce_qp *qp, enum ib_mig_state state, enum xroce_cause cause);
/* This also sends what is unacknowledged again. */
void xroce_apm_swap_paths(struct xroce_qp *qp, enum xroce_cause cause);

/* Whether both ends are armed, as far as this one can know. */
bool xroce_apm_ready(const struct xroce_qp *qp);
/* If the QP is armed, tells the listeners that have not heard of it. */
void xroce_apm_repeat_armed(struct xroce_qp *qp);

/* These two migrate an armed QP, and return true if they did. */
bool xroce_apm_retries_exceeded(struct xroce_qp *qp);
bool xroce_apm_ports_changed(struct xroce_qp *qp, unsigned long live_ports);

/* Follows the peer's path and its MigReq bit. Returns whether the packet is to be taken. */
bool xroce_apm_admit(struct xroce_qp *qp, const struct xroce_packet *pkt, u64 now);
void xroce_apm_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now);
u64 xroce_apm_deadline(const struct xroce_qp *qp);

#endif
