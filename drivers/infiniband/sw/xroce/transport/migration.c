// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/retry.h"

#define MAX_PROBE_INTERVAL	(128 * NSEC_PER_MSEC)
#define MAX_DOUBT		(5 * NSEC_PER_MSEC)
#define SETTLING_TIME		(200 * NSEC_PER_MSEC)

static void set_state(struct xroce_qp *qp, enum ib_mig_state state, enum xroce_cause cause)
{
	if (state != qp->mig.state)
		xroce_qp_report(qp, XROCE_REPORT_MIG_STATE, qp->mig.state, state, cause);
	qp->mig.state = state;
}

void xroce_migration_enter(struct xroce_qp *qp, enum ib_mig_state state, enum xroce_cause cause)
{
	struct xroce_migration *mig = &qp->mig;

	set_state(qp, state, cause);
	mig->error_reported = false;
	xroce_probe_start(&mig->probe, xroce_qp_is_reliable(qp));
	xroce_probe_start(&qp->backup.probe, qp->backup.on && state != IB_MIG_ARMED);
}

static void tell_program(struct xroce_qp *qp, enum ib_event_type event, enum xroce_cause cause)
{
	if (!qp->backup.on)
		xroce_event_raise(&qp->events, event, cause);
}

static void arm(struct xroce_qp *qp)
{
	xroce_migration_enter(qp, IB_MIG_ARMED, XROCE_CAUSE_PEER);
	if (!qp->backup.on)
		xroce_event_raise_armed(&qp->events, true);
}

void xroce_migrate(struct xroce_qp *qp, enum xroce_cause cause)
{
	struct xroce_migration *mig = &qp->mig;

	xroce_qp_report(qp, XROCE_REPORT_MIGRATION, qp->primary.flow.port, qp->alternate.flow.port,
			cause);
	swap(qp->primary, qp->alternate);
	xroce_window_reset(&qp->primary.window);
	qp->paused_until = 0;
	qp->backup.away ^= qp->backup.on;
	/* The core does not follow a migration, and its dumps read this. */
	WRITE_ONCE(qp->ibqp->port, qp->primary.flow.port);

	mig->unconfirmed = true;
	mig->doubt_until = 0;
	mig->count++;
	xroce_migration_enter(qp, IB_MIG_MIGRATED, cause);
	xroce_retry_afresh(qp);
	xroce_qp_count(qp, XROCE_MIGRATIONS);
	tell_program(qp, IB_EVENT_PATH_MIG, cause);
}

int xroce_migration_check(const struct xroce_qp *qp, enum ib_mig_state state, bool loading)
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

void xroce_migration_request(struct xroce_qp *qp, enum ib_mig_state state, bool new_path)
{
	struct xroce_migration *mig = &qp->mig;

	/* A program that has loaded no path means nothing by MIGRATED. */
	if (qp->backup.on)
		return;

	if (state != IB_MIG_MIGRATED) {
		/*
		 * Only the peer can arm a QP, but programs do ask for ARMED. Several
		 * processes may answer one event, and the slowest must not disarm.
		 */
		if (mig->state == IB_MIG_MIGRATED || new_path)
			xroce_migration_enter(qp, IB_MIG_REARM, XROCE_CAUSE_MODIFY);
	} else if (mig->state == IB_MIG_ARMED) {
		xroce_migrate(qp, XROCE_CAUSE_MODIFY);
	} else {
		set_state(qp, IB_MIG_MIGRATED, XROCE_CAUSE_MODIFY);
		mig->probe.on &= mig->unconfirmed;
	}
}

bool xroce_migration_ready(const struct xroce_qp *qp)
{
	return qp->mig.state == IB_MIG_ARMED && !qp->mig.probe.on;
}

bool xroce_migration_rescue(struct xroce_qp *qp)
{
	/* A backup path is worth one try even if it has not been seen to work. */
	if (qp->mig.state != IB_MIG_ARMED && (!qp->backup.on || qp->mig.unconfirmed))
		return false;
	xroce_migrate(qp, XROCE_CAUSE_RETRIES);
	return true;
}

bool xroce_migration_ports_changed(struct xroce_qp *qp, unsigned long live_ports)
{
	bool primary = live_ports & BIT(qp->primary.flow.port);
	bool alternate = live_ports & BIT(qp->alternate.flow.port);

	if (!xroce_qp_can_receive(qp))
		return false;
	if (qp->mig.state == IB_MIG_ARMED && !primary && alternate)
		xroce_migrate(qp, XROCE_CAUSE_PORT_DOWN);
	else if (qp->backup.on)
		xroce_backup_port_changed(qp, alternate);
	else
		return false;
	return true;
}

static bool came_by(const struct xroce_path *path, const struct xroce_flow *flow)
{
	return path->loaded && xroce_flows_opposite(&path->flow, flow);
}

/* A UC peer does not repeat itself, so its one packet has to be believed. */
static bool is_settled(const struct xroce_qp *qp, u64 now)
{
	return now >= qp->mig.settled_at || !xroce_qp_is_reliable(qp);
}

/* A packet lives for half an ACK timeout at most. */
static bool peer_insists(struct xroce_qp *qp, u64 now)
{
	struct xroce_migration *mig = &qp->mig;

	if (!mig->doubt_until)
		mig->doubt_until = now + min_not_zero(xroce_retry_timeout(qp) / 2, (u64)MAX_DOUBT);
	return now >= mig->doubt_until;
}

/* For a QP that is not armed. */
static bool may_follow(const struct xroce_qp *qp)
{
	return !qp->mig.unconfirmed && (qp->mig.state == IB_MIG_REARM || qp->backup.on);
}

static void confirm(struct xroce_qp *qp, u64 now)
{
	qp->mig.unconfirmed = false;
	qp->mig.settled_at = now + SETTLING_TIME;
}

static enum xroce_counter refuse(struct xroce_qp *qp, const struct xroce_header *hdr,
				 bool by_alternate)
{
	struct xroce_migration *mig = &qp->mig;

	if (mig->unconfirmed && by_alternate)
		mig->doubt_until = 0;
	if (mig->state == IB_MIG_ARMED && hdr->migreq && !mig->error_reported) {
		mig->error_reported = true;
		tell_program(qp, IB_EVENT_PATH_MIG_ERR, XROCE_CAUSE_UNKNOWN_PATH);
	}
	if (!by_alternate || !qp->backup.on || hdr->migreq)
		return XROCE_RX_WRONG_PATH;
	xroce_backup_heard(qp);
	return XROCE_RX_BACKUP_PROBE;
}

/* For a packet of a peer that is known to be on the primary path. */
static void follow_peers_state(struct xroce_qp *qp, const struct xroce_header *hdr)
{
	struct xroce_migration *mig = &qp->mig;

	mig->doubt_until = 0;
	if (mig->state == IB_MIG_REARM) {
		if (!hdr->migreq)
			arm(qp);
	} else if (mig->state == IB_MIG_ARMED && hdr->migreq && qp->backup.on) {
		/* The peer has lost its backup path, and will want to hear from it again. */
		xroce_migration_enter(qp, IB_MIG_REARM, XROCE_CAUSE_PEER);
	} else if (mig->probe.interval &&
		   (hdr->probe == XROCE_PROBE_ANSWER || hdr->traits & XROCE_ACK)) {
		mig->probe.on = false;
	}
}

enum xroce_counter xroce_migration_admit(struct xroce_qp *qp, const struct xroce_packet *pkt,
					 u64 now)
{
	/* Both are true if the program has made the two paths the same. */
	bool by_alternate = came_by(&qp->alternate, pkt->flow);
	bool by_primary = came_by(&qp->primary, pkt->flow);
	bool armed = qp->mig.state == IB_MIG_ARMED;
	const struct xroce_header *hdr = &pkt->hdr;

	/* One end has moved and the other has not, so this is not the path that the peer is on. */
	if (by_primary && hdr->probe == XROCE_PROBE_STANDBY)
		return XROCE_RX_BACKUP_PROBE;

	if (qp->mig.unconfirmed && by_primary) {
		if (by_alternate ? !hdr->migreq : !is_settled(qp, now) && !peer_insists(qp, now))
			return XROCE_RX_ACCEPTED;
		confirm(qp, now);
	} else if (by_alternate && hdr->migreq && (armed || (!by_primary && may_follow(qp)))) {
		if (!(armed && (by_primary || is_settled(qp, now))) && !peer_insists(qp, now))
			return XROCE_RX_ACCEPTED;
		xroce_migrate(qp, XROCE_CAUSE_PEER);
		confirm(qp, now);
	} else if (!by_primary) {
		return refuse(qp, hdr, by_alternate);
	}
	follow_peers_state(qp, hdr);
	return XROCE_RX_ACCEPTED;
}

u64 xroce_migration_deadline(const struct xroce_qp *qp)
{
	return xroce_qp_can_receive(qp) ? xroce_probe_deadline(&qp->mig.probe) : U64_MAX;
}

void xroce_migration_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now)
{
	struct xroce_migration *mig = &qp->mig;

	if (!xroce_qp_can_receive(qp))
		return;
	if (mig->owes_answer && xroce_batch_has_room(batch)) {
		mig->owes_answer = false;
		xroce_probe_add(qp, XROCE_PROBE_ANSWER, batch);
	}
	xroce_probe_send(qp, &mig->probe, XROCE_PROBE_QUERY, MAX_PROBE_INTERVAL, batch, now);
}
