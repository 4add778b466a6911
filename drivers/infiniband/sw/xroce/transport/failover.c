// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/failover.h"

int xroce_failover_check(const struct xroce_qp *qp, enum ib_mig_state state, bool loading)
{
	switch (state) {
	case IB_MIG_MIGRATED:
		return 0;
	case IB_MIG_REARM:
	case IB_MIG_ARMED:
		return loading || (qp->alternate.loaded && !qp->backup.association) ? 0 : -EINVAL;
	default:
		return -EINVAL;
	}
}

void xroce_failover_request(struct xroce_qp *qp, enum ib_mig_state state, bool new_path)
{
	/* A program that has loaded no alternate path means nothing by MIGRATED. */
	if (!qp->backup.association)
		xroce_apm_request(qp, state, new_path);
}

void xroce_failover_migrate(struct xroce_qp *qp, enum xroce_cause cause)
{
	if (qp->backup.association)
		xroce_backup_migrate(qp, cause);
	else
		xroce_apm_migrate(qp, cause);
}

enum xroce_path_state xroce_failover_standby_state(const struct xroce_qp *qp)
{
	struct xroce_association *association = qp->backup.association ?: qp->alternate.watch;
	enum xroce_path_state state;

	if (!association)
		return XROCE_PATH_CHECKING;
	spin_lock(&association->lock);
	state = xroce_slot_state(association, qp->backup.standby, qp->path_mtu);
	spin_unlock(&association->lock);
	return state;
}

bool xroce_failover_ready(const struct xroce_qp *qp)
{
	return xroce_apm_ready(qp) && xroce_failover_standby_state(qp) == XROCE_PATH_WORKING;
}

bool xroce_failover_retries_exceeded(struct xroce_qp *qp)
{
	return qp->backup.association ? xroce_backup_retries_exceeded(qp) :
					xroce_apm_retries_exceeded(qp);
}

bool xroce_failover_ports_changed(struct xroce_qp *qp, unsigned long live_ports)
{
	if (!xroce_qp_can_receive(qp))
		return false;
	if (!qp->backup.association)
		return xroce_apm_ports_changed(qp, live_ports);
	if (!(live_ports & BIT(qp->primary.flow.port)) && !xroce_backup_is_stale(&qp->backup))
		xroce_association_set_ports(qp->backup.association, live_ports);
	return xroce_backup_is_stale(&qp->backup) && xroce_backup_refresh(qp);
}

enum xroce_counter xroce_failover_admit(struct xroce_qp *qp, const struct xroce_packet *pkt,
					u64 now)
{
	bool own = qp->backup.association ? xroce_backup_admit(qp, pkt, now) :
					    xroce_apm_admit(qp, pkt, now);

	return own ? XROCE_RX_ACCEPTED : XROCE_RX_WRONG_PATH;
}

enum xroce_counter xroce_failover_receive_probe(struct xroce_qp *qp, const struct xroce_packet *pkt,
						u64 now)
{
	enum xroce_counter verdict;

	if (!xroce_qp_is_reliable(qp))
		return XROCE_RX_BAD_OPCODE;
	if (!xroce_qp_can_receive(qp))
		return XROCE_RX_BAD_STATE;
	if (pkt->hdr.src_qpn != qp->dest_qpn)
		return XROCE_RX_WRONG_PATH;

	verdict = xroce_failover_admit(qp, pkt, now);
	if (verdict != XROCE_RX_ACCEPTED)
		return verdict;
	qp->apm.owes_answer |= pkt->hdr.probe == XROCE_PROBE_QUERY;
	return XROCE_RX_PROBE;
}
