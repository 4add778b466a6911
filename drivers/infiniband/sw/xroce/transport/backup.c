// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/qp.h"

#define MAX_PROBE_INTERVAL	NSEC_PER_SEC

const struct xroce_flow *xroce_backup_home(const struct xroce_qp *qp)
{
	if (!xroce_qp_is_reliable(qp) || !xroce_qp_can_receive(qp) ||
	    (qp->alternate.loaded && !qp->backup.on))
		return NULL;
	return qp->backup.away ? &qp->alternate.flow : &qp->primary.flow;
}

void xroce_backup_start(struct xroce_qp *qp, const struct xroce_flow *flow, u8 sgid_index)
{
	struct xroce_path *path = &qp->alternate;

	if (qp->backup.on || xroce_flows_equal(xroce_backup_home(qp), flow))
		return;

	if (!qp->backup.away) {
		*path = qp->primary;
		path->flow.saddr = flow->saddr;
		path->flow.daddr = flow->daddr;
		path->flow.ifindex = flow->ifindex;
		path->flow.port = flow->port;
		path->sgid_index = sgid_index;
		memset(path->dmac, 0, ETH_ALEN);
	}
	path->loaded = true;
	qp->backup.on = true;
	xroce_probe_start(&qp->backup.probe, true);
}

void xroce_backup_stop(struct xroce_qp *qp)
{
	if (!qp->backup.on)
		return;
	qp->backup.on = false;
	/* The way home is kept, in case the backup starts again. */
	if (qp->backup.away)
		qp->alternate.loaded = false;
	else
		qp->alternate = (struct xroce_path){};
	xroce_apm_enter(qp, IB_MIG_MIGRATED, XROCE_CAUSE_BACKUP);
}

void xroce_backup_heard(struct xroce_qp *qp)
{
	if (qp->apm.state == IB_MIG_MIGRATED)
		xroce_apm_enter(qp, IB_MIG_REARM, XROCE_CAUSE_BACKUP);
}

void xroce_backup_port_changed(struct xroce_qp *qp, bool alternate_live)
{
	if (alternate_live)
		xroce_probe_start(&qp->backup.probe, qp->apm.state != IB_MIG_ARMED);
	else if (qp->apm.state != IB_MIG_MIGRATED)
		xroce_apm_enter(qp, IB_MIG_MIGRATED, XROCE_CAUSE_PORT_DOWN);
}

u64 xroce_backup_deadline(const struct xroce_qp *qp)
{
	return xroce_qp_can_receive(qp) ? xroce_probe_deadline(&qp->backup.probe) : U64_MAX;
}

bool xroce_backup_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now)
{
	if (!qp->backup.on || now < xroce_backup_deadline(qp) ||
	    !xroce_probe_send(qp, &qp->backup.probe, XROCE_PROBE_STANDBY, MAX_PROBE_INTERVAL, batch,
			      now))
		return false;
	batch->flow = qp->alternate.flow;
	batch->standby = true;
	return true;
}
