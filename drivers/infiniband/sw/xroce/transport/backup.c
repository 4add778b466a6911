// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/qp.h"

#define MAX_PROBE_INTERVAL	NSEC_PER_SEC

const struct xroce_path *xroce_backup_home(const struct xroce_qp *qp)
{
	return qp->primary.is_backup ? &qp->alternate : &qp->primary;
}

bool xroce_backup_possible(const struct xroce_qp *qp)
{
	return xroce_qp_is_reliable(qp) && xroce_qp_can_receive(qp) &&
	       (qp->backup.on || !qp->alternate.loaded);
}

static void probe_unless_armed(struct xroce_qp *qp)
{
	xroce_probe_start(&qp->backup.probe, qp->apm.state != IB_MIG_ARMED);
}

void xroce_backup_start(struct xroce_qp *qp, const struct xroce_flow *flow, u8 sgid_index)
{
	struct xroce_path *path = &qp->alternate;

	if (qp->backup.on || xroce_flows_equal(&xroce_backup_home(qp)->flow, flow))
		return;

	if (!qp->primary.is_backup) {
		*path = qp->primary;
		path->flow.saddr = flow->saddr;
		path->flow.daddr = flow->daddr;
		path->flow.ifindex = flow->ifindex;
		path->flow.port = flow->port;
		path->is_backup = true;
		path->sgid_index = sgid_index;
		memset(path->dmac, 0, ETH_ALEN);
	}
	path->loaded = true;
	/* On PATH_MIG, the connection manager would empty its own record of the path. */
	qp->apm.options = (struct xroce_apm_options){
		.no_events = true,
		.follow_unarmed = true,
		.entered = probe_unless_armed,
	};
	qp->backup.on = true;
	xroce_probe_start(&qp->backup.probe, true);
}

void xroce_backup_stop(struct xroce_qp *qp)
{
	if (!qp->backup.on)
		return;
	qp->backup = (struct xroce_backup){};
	qp->apm.options = (struct xroce_apm_options){};
	/* The program's own path is kept, in case the backup starts again. */
	if (qp->primary.is_backup)
		qp->alternate.loaded = false;
	else
		qp->alternate = (struct xroce_path){};
	xroce_apm_enter(qp, IB_MIG_MIGRATED, XROCE_CAUSE_BACKUP);
}

void xroce_backup_copy_timeout(struct xroce_qp *qp)
{
	if (qp->backup.on)
		qp->alternate.timeout = qp->primary.timeout;
}

/* The other path is worth one try, even if it has not been seen to work. */
bool xroce_backup_retries_exceeded(struct xroce_qp *qp)
{
	if (!qp->backup.on || qp->apm.unconfirmed)
		return false;
	xroce_apm_migrate(qp, XROCE_CAUSE_RETRIES);
	return true;
}

bool xroce_backup_ports_changed(struct xroce_qp *qp, unsigned long live_ports)
{
	if (!qp->backup.on)
		return false;
	if (live_ports & BIT(qp->alternate.flow.port))
		probe_unless_armed(qp);
	else if (qp->apm.state != IB_MIG_MIGRATED)
		xroce_apm_enter(qp, IB_MIG_MIGRATED, XROCE_CAUSE_PORT_DOWN);
	return true;
}

bool xroce_backup_receive(struct xroce_qp *qp, const struct xroce_header *hdr,
			  enum xroce_origin origin)
{
	if (!qp->backup.on)
		return false;

	/* The peer has lost its standby path, and needs this end's probes to arm it again. */
	if (origin == XROCE_FROM_PRIMARY && hdr->migreq && qp->apm.state == IB_MIG_ARMED)
		xroce_apm_enter(qp, IB_MIG_REARM, XROCE_CAUSE_PEER);

	if (origin != XROCE_FROM_ALTERNATE || hdr->migreq)
		return false;
	if (qp->apm.state == IB_MIG_MIGRATED)
		xroce_apm_enter(qp, IB_MIG_REARM, XROCE_CAUSE_BACKUP);
	return true;
}

u64 xroce_backup_deadline(const struct xroce_qp *qp)
{
	return xroce_qp_can_receive(qp) ? xroce_probe_deadline(&qp->backup.probe) : U64_MAX;
}

bool xroce_backup_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now)
{
	if (now < xroce_backup_deadline(qp) ||
	    !xroce_probe_send(qp, &qp->backup.probe, XROCE_PROBE_STANDBY, MAX_PROBE_INTERVAL, batch,
			      now))
		return false;
	batch->flow = qp->alternate.flow;
	batch->standby = true;
	return true;
}
