/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * An alternate path that the driver loads and arms, for a program that has none.
 * The program gets no event of it.
 *
 * Until it is armed, each end sends scouts: probes on the alternate path. One
 * that hears a scout goes to REARM, so ARMED means that the path has worked in
 * both directions. After a migration the old path is scouted in the same way.
 */
#ifndef XROCE_TRANSPORT_BACKUP_H
#define XROCE_TRANSPORT_BACKUP_H

#include "transport/probe.h"

struct xroce_backup {
	bool on;
	bool away;		/* the program's own path is now the alternate one */
	struct xroce_probe probe;
};

/* The path that the program chose, or NULL if the QP cannot have a backup now. */
const struct xroce_flow *xroce_backup_home(const struct xroce_qp *qp);

/* @flow has the backup's two addresses, interface and port. The QP must have a home. */
void xroce_backup_start(struct xroce_qp *qp, const struct xroce_flow *flow, u8 sgid_index);
/* The QP stays on the path that it is using. */
void xroce_backup_stop(struct xroce_qp *qp);

void xroce_backup_heard(struct xroce_qp *qp);
void xroce_backup_port_changed(struct xroce_qp *qp, bool alternate_live);

/* Returns true if it has taken the empty @batch for a scout. */
bool xroce_backup_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now);
u64 xroce_backup_deadline(const struct xroce_qp *qp);

#endif
