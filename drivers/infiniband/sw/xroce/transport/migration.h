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
 * A QP that may be idle tells its peer of each change with a probe: a duplicate
 * write of no bytes, which any responder acknowledges and none carries out.
 */
#ifndef XROCE_TRANSPORT_MIGRATION_H
#define XROCE_TRANSPORT_MIGRATION_H

#include "transport/batch.h"

struct xroce_qp;

struct xroce_path {
	struct xroce_flow flow;
	bool loaded;		/* until then, only the port and the timeout are set */
	u8 timeout;
	u8 sgid_index;
	u8 sl;
	u8 static_rate;
	u16 window;		/* in packets */
};

struct xroce_migration {
	enum ib_mig_state state;
	u32 count;
	bool error_reported;
	bool probing;		/* the peer may not have seen this state yet */
	u32 probe_interval;	/* 0 until the first probe in this state */
	u64 probe_at;
};

/* Whether software may ask for @state. @loading: with an alternate path in the same call. */
int xroce_migration_check(const struct xroce_qp *qp, enum ib_mig_state state, bool loading);
void xroce_migration_request(struct xroce_qp *qp, enum ib_mig_state state);

/* For an armed QP only. */
void xroce_migrate(struct xroce_qp *qp);
/* Migrates, and returns true, if that takes an armed QP off a dead port onto a live one. */
bool xroce_migration_ports_changed(struct xroce_qp *qp, unsigned long live_ports);

/* Whether a packet belongs to this connection. It may arm the QP, or migrate it. */
bool xroce_migration_admit(struct xroce_qp *qp, const struct xroce_packet *pkt);
void xroce_migration_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now);

#endif
