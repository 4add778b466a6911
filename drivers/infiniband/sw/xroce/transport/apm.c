// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/qp.h"

#define MAX_HOLDOFF		(5 * NSEC_PER_MSEC)
#define SETTLING_TIME		(200 * NSEC_PER_MSEC)

void xroce_apm_set_state(struct xroce_qp *qp, enum ib_mig_state state, enum xroce_cause cause)
{
	if (state != qp->apm.state)
		xroce_qp_report(qp, XROCE_REPORT_MIG_STATE, qp->apm.state, state, cause);
	qp->apm.state = state;
}

/* Enters @state, or starts it again, and probes the peer. */
static void enter(struct xroce_qp *qp, enum ib_mig_state state, enum xroce_cause cause)
{
	struct xroce_apm *apm = &qp->apm;

	xroce_apm_set_state(qp, state, cause);
	apm->error_reported = false;
	xroce_probe_start(&apm->probe, xroce_qp_is_reliable(qp));
}

static void arm(struct xroce_qp *qp)
{
	enter(qp, IB_MIG_ARMED, XROCE_CAUSE_PEER);
	xroce_event_raise_armed(&qp->events, true);
}

void xroce_apm_swap_paths(struct xroce_qp *qp, enum xroce_cause cause)
{
	xroce_qp_report(qp, XROCE_REPORT_MIGRATION, qp->primary.flow.port, qp->alternate.flow.port,
			cause);
	swap(qp->primary, qp->alternate);
	qp->pause = (struct xroce_pause){};
	/* The RDMA core does not follow a migration, and its dumps read this field. */
	WRITE_ONCE(qp->ibqp->port, qp->primary.flow.port);
	qp->apm.count++;
	xroce_retry_afresh(qp);
	xroce_qp_count(qp, XROCE_MIGRATIONS);
}

void xroce_apm_migrate(struct xroce_qp *qp, enum xroce_cause cause)
{
	struct xroce_apm *apm = &qp->apm;

	xroce_apm_swap_paths(qp, cause);
	apm->unconfirmed = true;
	apm->holdoff_until = 0;
	apm->epoch++;
	enter(qp, IB_MIG_MIGRATED, cause);
	xroce_event_raise(&qp->events, IB_EVENT_PATH_MIG, cause);
}

void xroce_apm_request(struct xroce_qp *qp, enum ib_mig_state state, bool new_path)
{
	struct xroce_apm *apm = &qp->apm;

	if (state != IB_MIG_MIGRATED) {
		/*
		 * Only the peer can arm a QP, but programs do ask for ARMED, which counts as REARM.
		 * Several processes may answer one event, and the slowest must not disarm the QP.
		 */
		if (apm->state == IB_MIG_MIGRATED || new_path)
			enter(qp, IB_MIG_REARM, XROCE_CAUSE_MODIFY);
	} else if (apm->state == IB_MIG_ARMED) {
		xroce_apm_migrate(qp, XROCE_CAUSE_MODIFY);
	} else {
		xroce_apm_set_state(qp, IB_MIG_MIGRATED, XROCE_CAUSE_MODIFY);
		apm->probe.on &= apm->unconfirmed;
	}
}

bool xroce_apm_ready(const struct xroce_qp *qp)
{
	return qp->apm.state == IB_MIG_ARMED && !qp->apm.probe.on;
}

void xroce_apm_repeat_armed(struct xroce_qp *qp)
{
	if (qp->apm.state == IB_MIG_ARMED && !qp->backup.association)
		xroce_event_raise_armed(&qp->events, false);
}

bool xroce_apm_retries_exceeded(struct xroce_qp *qp)
{
	if (qp->apm.state != IB_MIG_ARMED)
		return false;
	xroce_apm_migrate(qp, XROCE_CAUSE_RETRIES);
	return true;
}

bool xroce_apm_ports_changed(struct xroce_qp *qp, unsigned long live_ports)
{
	if (qp->apm.state != IB_MIG_ARMED || live_ports & BIT(qp->primary.flow.port) ||
	    !(live_ports & BIT(qp->alternate.flow.port)))
		return false;
	xroce_apm_migrate(qp, XROCE_CAUSE_PORT_DOWN);
	return true;
}

/* A UC peer never sends a packet again, so its one packet has to be believed. */
static bool is_settled(const struct xroce_qp *qp, u64 now)
{
	return now >= qp->apm.settled_at || !xroce_qp_is_reliable(qp);
}

/* Starts the hold-off if need be. A stale packet is taken to live for half an ACK timeout. */
static bool holdoff_is_over(struct xroce_qp *qp, u64 now)
{
	struct xroce_apm *apm = &qp->apm;

	if (!apm->holdoff_until)
		apm->holdoff_until = now + min_not_zero(xroce_retry_timeout(qp) / 2,
							(u64)MAX_HOLDOFF);
	return now >= apm->holdoff_until;
}

/* Whether a QP that is not armed may follow its peer to the alternate path. */
static bool may_follow(const struct xroce_qp *qp)
{
	return !qp->apm.unconfirmed && qp->apm.state == IB_MIG_REARM;
}

static void confirm(struct xroce_qp *qp, u64 now)
{
	qp->apm.unconfirmed = false;
	qp->apm.settled_at = now + SETTLING_TIME;
}

static void refuse(struct xroce_qp *qp, const struct xroce_header *hdr, bool by_alternate)
{
	struct xroce_apm *apm = &qp->apm;

	if (apm->unconfirmed && by_alternate)
		apm->holdoff_until = 0;
	if (apm->state == IB_MIG_ARMED && hdr->migreq && !apm->error_reported) {
		apm->error_reported = true;
		xroce_event_raise(&qp->events, IB_EVENT_PATH_MIG_ERR, XROCE_CAUSE_UNKNOWN_PATH);
	}
}

/* Takes the peer's state from a packet, once the peer is known to be on the primary path. */
static void follow_peers_state(struct xroce_qp *qp, const struct xroce_header *hdr, bool fresh)
{
	struct xroce_apm *apm = &qp->apm;

	apm->holdoff_until = 0;
	if (apm->state == IB_MIG_REARM) {
		if (!hdr->migreq && fresh)
			arm(qp);
	} else if (apm->probe.interval &&
		   (hdr->probe == XROCE_PROBE_ANSWER || hdr->traits & XROCE_ACK)) {
		apm->probe.on = false;
	}
}

bool xroce_apm_admit(struct xroce_qp *qp, const struct xroce_packet *pkt, u64 now)
{
	/* Both are true if the program has made the two paths the same. */
	bool by_alternate = xroce_came_by(&qp->alternate, pkt->flow);
	bool by_primary = xroce_came_by(&qp->primary, pkt->flow);
	bool armed = qp->apm.state == IB_MIG_ARMED;
	const struct xroce_header *hdr = &pkt->hdr;
	s32 moves_ahead = hdr->probe ? xroce_psn_diff(hdr->psn, qp->apm.epoch) : -1;
	bool sure;

	if (qp->apm.unconfirmed && by_primary) {
		sure = moves_ahead >= 0 || is_settled(qp, now);
		if (by_alternate ? !hdr->migreq : !sure && !holdoff_is_over(qp, now))
			return true;
		confirm(qp, now);
	} else if (by_alternate && hdr->migreq && (armed || (!by_primary && may_follow(qp)))) {
		sure = moves_ahead > 0 || (armed && (by_primary || is_settled(qp, now)));
		if (!sure && !holdoff_is_over(qp, now))
			return true;
		xroce_apm_migrate(qp, XROCE_CAUSE_PEER);
		confirm(qp, now);
	} else if (!by_primary) {
		refuse(qp, hdr, by_alternate);
		return false;
	}
	if (moves_ahead > 0)
		qp->apm.epoch = hdr->psn;
	/* A packet from an earlier stay on this path may still come. A probe says when it left. */
	qp->apm.peer_probes |= !!hdr->probe;
	sure = moves_ahead >= 0 || !qp->apm.peer_probes || is_settled(qp, now);
	follow_peers_state(qp, hdr, sure);
	return true;
}

u64 xroce_apm_deadline(const struct xroce_qp *qp)
{
	return xroce_qp_can_receive(qp) ? xroce_probe_deadline(&qp->apm.probe) : U64_MAX;
}

void xroce_apm_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now)
{
	struct xroce_apm *apm = &qp->apm;

	if (!xroce_qp_can_receive(qp))
		return;
	if (apm->owes_answer && xroce_batch_has_room(batch)) {
		apm->owes_answer = false;
		xroce_probe_add(qp, XROCE_PROBE_ANSWER, batch);
	}
	xroce_probe_send(qp, &apm->probe, batch, now);
}
