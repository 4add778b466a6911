/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The machine behind `xroce backup`. It does for a program without an alternate path what such a
 * program would do itself: it loads the path, and asks APM to arm it. The program gets no event.
 *
 * Until APM is ARMED, each end sends standby probes on the alternate path. An end that receives
 * one asks for REARM, so ARMED means that the path has worked in both directions. After a
 * migration, the old path is probed in the same way. The machine asks for MIGRATED again when the
 * alternate path's port goes down, and for REARM when the peer has done so.
 */
#ifndef XROCE_TRANSPORT_BACKUP_H
#define XROCE_TRANSPORT_BACKUP_H

#include "transport/apm.h"

struct xroce_backup {
	bool on;
	struct xroce_probe probe;
};

/* The path that the program chose. It is the alternate one while the backup is in use. */
const struct xroce_path *xroce_backup_home(const struct xroce_qp *qp);
/* Whether the QP's type and state allow a backup, and the program has no alternate path. */
bool xroce_backup_possible(const struct xroce_qp *qp);

/* @flow has the backup path's two addresses, interface and port. A backup must be possible. */
void xroce_backup_start(struct xroce_qp *qp, const struct xroce_flow *flow, u8 sgid_index);

/* The remaining functions do nothing, or return false, while the backup is off. */

/* The QP stays on the path that it is using. */
void xroce_backup_stop(struct xroce_qp *qp);
/* Gives the alternate path the primary's ACK timeout, after the program has set that. */
void xroce_backup_copy_timeout(struct xroce_qp *qp);

/* Returns true if it has migrated the QP. */
bool xroce_backup_retries_exceeded(struct xroce_qp *qp);
/* Returns true if the QP needs a poll. */
bool xroce_backup_ports_changed(struct xroce_qp *qp, unsigned long live_ports);
/* Sees each packet after APM has. Returns true if the packet counts as a standby probe. */
bool xroce_backup_receive(struct xroce_qp *qp, const struct xroce_header *hdr,
			  enum xroce_origin origin);

/* Returns true if it has taken the empty @batch for a standby probe. */
bool xroce_backup_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now);
u64 xroce_backup_deadline(const struct xroce_qp *qp);

#endif
