/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Automatic path migration. All packets go on the primary path.
 *
 * MIGRATED sends MigReq = 1, and becomes REARM when software asks.
 * REARM sends MigReq = 0, and becomes ARMED when the peer does too.
 * ARMED sends MigReq = 0. It swaps the two paths and becomes MIGRATED when
 * software asks, its retries run out, its port goes down, or the peer sends
 * MigReq = 1 on the alternate path.
 *
 * The two ends never change state at the same moment, and packets come late.
 * A QP that has moved first goes on sending MigReq = 1, even in REARM, until it
 * hears its peer on the new path. In REARM, or soon after an earlier move, a QP
 * believes that its peer has changed paths only after a spell of hearing nothing else.
 *
 * A reliable QP may be idle, so it tells its peer of each change with a probe.
 */
#ifndef XROCE_TRANSPORT_APM_H
#define XROCE_TRANSPORT_APM_H

#include "object/cause.h"
#include "object/counter.h"
#include "transport/probe.h"
#include "transport/window.h"

struct xroce_path {
	struct xroce_flow flow;
	bool loaded;		/* until then, only the port and the timeout are set */
	u8 timeout;
	u8 sgid_index;
	u8 static_rate;
	u8 dmac[ETH_ALEN];	/* as the core has resolved it, or zeros */
	struct xroce_window window;
};

struct xroce_apm {
	enum ib_mig_state state;
	u32 count;
	bool error_reported;
	bool unconfirmed;	/* the peer has yet to follow the last move */
	u64 settled_at;		/* until then, packets from before the last move may come */
	u64 holdoff_until;	/* 0 unless the peer seems to have changed paths */
	struct xroce_probe probe;	/* on while the peer may not have seen this state */
	bool owes_answer;	/* to a probe of the peer's */
};

/* Whether software may ask for @state. @loading: with an alternate path in the same call. */
int xroce_apm_check(const struct xroce_qp *qp, enum ib_mig_state state, bool loading);
/* @new_path: the alternate path has changed in the same call. */
void xroce_apm_request(struct xroce_qp *qp, enum ib_mig_state state, bool new_path);
/* Changes the state, and nothing else. */
void xroce_apm_enter(struct xroce_qp *qp, enum ib_mig_state state, enum xroce_cause cause);
/* Whether both ends are armed, as far as this one can know. */
bool xroce_apm_ready(const struct xroce_qp *qp);

void xroce_apm_migrate(struct xroce_qp *qp, enum xroce_cause cause);
/* The retries have run out. Returns false if there is no path to move to. */
bool xroce_apm_rescue(struct xroce_qp *qp);
/* Takes an armed QP off a dead port onto a live one. Returns true if it needs a poll. */
bool xroce_apm_ports_changed(struct xroce_qp *qp, unsigned long live_ports);

/* Returns XROCE_RX_ACCEPTED if the packet belongs to this connection. May change the state. */
enum xroce_counter xroce_apm_admit(struct xroce_qp *qp, const struct xroce_packet *pkt,
				   u64 now);
void xroce_apm_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now);
u64 xroce_apm_deadline(const struct xroce_qp *qp);

#endif
