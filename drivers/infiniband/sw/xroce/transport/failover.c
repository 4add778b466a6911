// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/failover.h"

int xroce_failover_check(const struct xroce_qp *qp, enum ib_mig_state state, bool loading)
{
	switch (state) {
	case IB_MIG_MIGRATED:
		return 0;
	case IB_MIG_REARM:
	case IB_MIG_ARMED:
		return loading || (qp->alternate.loaded && !qp->backup.on) ? 0 : -EINVAL;
	default:
		return -EINVAL;
	}
}

void xroce_failover_request(struct xroce_qp *qp, enum ib_mig_state state, bool new_path)
{
	/* A program that has loaded no alternate path means nothing by MIGRATED. */
	if (!qp->backup.on)
		xroce_apm_request(qp, state, new_path);
}

bool xroce_failover_retries_exceeded(struct xroce_qp *qp)
{
	return xroce_apm_retries_exceeded(qp) || xroce_backup_retries_exceeded(qp);
}

bool xroce_failover_ports_changed(struct xroce_qp *qp, unsigned long live_ports)
{
	if (!xroce_qp_can_receive(qp))
		return false;
	return xroce_apm_ports_changed(qp, live_ports) ||
	       xroce_backup_ports_changed(qp, live_ports);
}

enum xroce_counter xroce_failover_admit(struct xroce_qp *qp, const struct xroce_packet *pkt,
					u64 now)
{
	enum xroce_origin origin;

	/* The peer has this QP's primary path as its standby: only one end has migrated so far. */
	if (pkt->hdr.probe == XROCE_PROBE_STANDBY && xroce_came_by(&qp->primary, pkt->flow))
		return XROCE_RX_BACKUP_PROBE;

	origin = xroce_apm_receive(qp, pkt, now);
	if (xroce_backup_receive(qp, &pkt->hdr, origin))
		return XROCE_RX_BACKUP_PROBE;
	return origin <= XROCE_FROM_UNSETTLED ? XROCE_RX_ACCEPTED : XROCE_RX_WRONG_PATH;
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
