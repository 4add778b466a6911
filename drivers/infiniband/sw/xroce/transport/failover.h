/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Where the rest of the driver meets the two machines that choose a QP's path. A QP with an
 * association has the backup (transport/backup.h), and any other has APM (transport/apm.h).
 */
#ifndef XROCE_TRANSPORT_FAILOVER_H
#define XROCE_TRANSPORT_FAILOVER_H

#include "transport/qp.h"

/* Whether a program may ask for @state. @loading: the same call has an alternate path. */
int xroce_failover_check(const struct xroce_qp *qp, enum ib_mig_state state, bool loading);
/* Does what the program has asked. The arguments are those of xroce_apm_request(). */
void xroce_failover_request(struct xroce_qp *qp, enum ib_mig_state state, bool new_path);
/* Moves an armed QP to its alternate path. */
void xroce_failover_migrate(struct xroce_qp *qp, enum xroce_cause cause);

/* Returns what the heartbeats on the QP's alternate path have shown. That must be loaded. */
enum xroce_path_state xroce_failover_standby_state(const struct xroce_qp *qp);
/* Whether the connection would survive a cut of its primary path, as far as this end can know. */
bool xroce_failover_ready(const struct xroce_qp *qp);

/* Returns false if there is no path to migrate to, so that the request must fail. */
bool xroce_failover_retries_exceeded(struct xroce_qp *qp);
/* @live_ports has a bit for each live port, by its number. Returns true if the QP needs a poll. */
bool xroce_failover_ports_changed(struct xroce_qp *qp, unsigned long live_ports);

/* Returns XROCE_RX_ACCEPTED if the packet belongs to this connection. The QP may migrate. */
enum xroce_counter xroce_failover_admit(struct xroce_qp *qp, const struct xroce_packet *pkt,
					u64 now);
enum xroce_counter xroce_failover_receive_probe(struct xroce_qp *qp, const struct xroce_packet *pkt,
						u64 now);

#endif
