// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/retry.h"

#define MIN_PROBE_INTERVAL	NSEC_PER_MSEC
#define MAX_PROBE_INTERVAL	(128 * NSEC_PER_MSEC)

static void enter(struct xroce_qp *qp, enum ib_mig_state state)
{
	struct xroce_migration *mig = &qp->mig;

	mig->state = state;
	mig->error_reported = false;
	mig->probing = true;
	mig->probe_interval = 0;
	mig->probe_at = 0;
	/* An XRC target has no requests to probe with, but a repeated ACK is as harmless. */
	if (!xroce_qp_has_sq(qp))
		xroce_reply_ack(qp);
}

void xroce_migrate(struct xroce_qp *qp)
{
	swap(qp->primary, qp->alternate);
	qp->primary.window = XROCE_MAX_WINDOW;
	qp->paused_until = 0;
	/* The core does not follow a migration, and its dumps read this. */
	WRITE_ONCE(qp->ibqp->port, qp->primary.flow.port);
	enter(qp, IB_MIG_MIGRATED);
	xroce_retry_afresh(qp);

	qp->mig.count++;
	xroce_qp_count(qp, XROCE_MIGRATIONS);
	xroce_event_raise(&qp->events, IB_EVENT_PATH_MIG);
}

int xroce_migration_check(const struct xroce_qp *qp, enum ib_mig_state state, bool loading)
{
	switch (state) {
	case IB_MIG_MIGRATED:
		return 0;
	case IB_MIG_REARM:
	case IB_MIG_ARMED:
		return loading || qp->alternate.loaded ? 0 : -EINVAL;
	default:
		return -EINVAL;
	}
}

void xroce_migration_request(struct xroce_qp *qp, enum ib_mig_state state)
{
	if (state == qp->mig.state)
		return;

	if (state != IB_MIG_MIGRATED) {
		/* Only the peer can arm a QP, but programs do ask for ARMED. */
		enter(qp, IB_MIG_REARM);
	} else if (qp->mig.state == IB_MIG_ARMED) {
		xroce_migrate(qp);
	} else {
		qp->mig.state = IB_MIG_MIGRATED;
		qp->mig.probing = false;
	}
}

bool xroce_migration_ports_changed(struct xroce_qp *qp, unsigned long live_ports)
{
	if (qp->mig.state != IB_MIG_ARMED || !xroce_qp_can_receive(qp) ||
	    live_ports & BIT(qp->primary.flow.port) || !(live_ports & BIT(qp->alternate.flow.port)))
		return false;
	xroce_migrate(qp);
	return true;
}

static bool came_by(const struct xroce_path *path, const struct xroce_flow *flow)
{
	return path->loaded && flow->port == path->flow.port &&
	       ipv6_addr_equal(&flow->saddr, &path->flow.daddr) &&
	       ipv6_addr_equal(&flow->daddr, &path->flow.saddr);
}

static bool admit_off_path(struct xroce_qp *qp, const struct xroce_packet *pkt)
{
	bool by_alternate = came_by(&qp->alternate, pkt->flow);
	struct xroce_migration *mig = &qp->mig;

	if (mig->state == IB_MIG_ARMED && pkt->hdr.migreq) {
		if (by_alternate) {
			xroce_migrate(qp);
			return true;
		}
		if (!mig->error_reported)
			xroce_event_raise(&qp->events, IB_EVENT_PATH_MIG_ERR);
		mig->error_reported = true;
	}

	/* The initiator is still on the old path, so the target's one ACK may have been lost. */
	if (mig->state == IB_MIG_MIGRATED && by_alternate && !xroce_qp_has_sq(qp))
		xroce_reply_ack(qp);
	return false;
}

bool xroce_migration_admit(struct xroce_qp *qp, const struct xroce_packet *pkt)
{
	struct xroce_migration *mig = &qp->mig;

	if (!came_by(&qp->primary, pkt->flow))
		return admit_off_path(qp, pkt);

	if (mig->state == IB_MIG_REARM) {
		if (!pkt->hdr.migreq)
			enter(qp, IB_MIG_ARMED);
	} else if (mig->probe_interval && pkt->hdr.traits & XROCE_ACK) {
		mig->probing = false;
	}
	return true;
}

void xroce_migration_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now)
{
	struct xroce_migration *mig = &qp->mig;
	struct xroce_header hdr;

	if (!mig->probing || now < mig->probe_at || !xroce_batch_has_room(batch))
		return;

	xroce_qp_header(qp, &hdr, IB_OPCODE_RDMA_WRITE_ONLY, qp->req.unacked - 1);
	hdr.ackreq = true;
	if (xroce_batch_add_header(batch, &hdr))
		return;
	mig->probe_interval = clamp_t(u32, 2 * mig->probe_interval, MIN_PROBE_INTERVAL,
				      MAX_PROBE_INTERVAL);
	mig->probe_at = now + mig->probe_interval;
}
