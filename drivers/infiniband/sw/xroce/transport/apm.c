// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/qp.h"

#define MAX_PROBE_INTERVAL	(128 * NSEC_PER_MSEC)
#define MAX_HOLDOFF		(5 * NSEC_PER_MSEC)
#define SETTLING_TIME		(200 * NSEC_PER_MSEC)

static void set_state(struct xroce_qp *qp, enum ib_mig_state state, enum xroce_cause cause)
{
	if (state != qp->apm.state)
		xroce_qp_report(qp, XROCE_REPORT_MIG_STATE, qp->apm.state, state, cause);
	qp->apm.state = state;
}

void xroce_apm_enter(struct xroce_qp *qp, enum ib_mig_state state, enum xroce_cause cause)
{
	struct xroce_apm *apm = &qp->apm;

	set_state(qp, state, cause);
	apm->error_reported = false;
	xroce_probe_start(&apm->probe, xroce_qp_is_reliable(qp));
	if (apm->options.entered)
		apm->options.entered(qp);
}

static void tell_program(struct xroce_qp *qp, enum ib_event_type event, enum xroce_cause cause)
{
	if (!qp->apm.options.no_events)
		xroce_event_raise(&qp->events, event, cause);
}

static void arm(struct xroce_qp *qp)
{
	xroce_apm_enter(qp, IB_MIG_ARMED, XROCE_CAUSE_PEER);
	if (!qp->apm.options.no_events)
		xroce_event_raise_armed(&qp->events, true);
}

void xroce_apm_migrate(struct xroce_qp *qp, enum xroce_cause cause)
{
	struct xroce_apm *apm = &qp->apm;

	xroce_qp_report(qp, XROCE_REPORT_MIGRATION, qp->primary.flow.port, qp->alternate.flow.port,
			cause);
	swap(qp->primary, qp->alternate);
	qp->pause = (struct xroce_pause){};
	/* The RDMA core does not follow a migration, and its dumps read this field. */
	WRITE_ONCE(qp->ibqp->port, qp->primary.flow.port);

	apm->unconfirmed = true;
	apm->holdoff_until = 0;
	apm->count++;
	xroce_apm_enter(qp, IB_MIG_MIGRATED, cause);
	xroce_retry_afresh(qp);
	xroce_qp_count(qp, XROCE_MIGRATIONS);
	tell_program(qp, IB_EVENT_PATH_MIG, cause);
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
			xroce_apm_enter(qp, IB_MIG_REARM, XROCE_CAUSE_MODIFY);
	} else if (apm->state == IB_MIG_ARMED) {
		xroce_apm_migrate(qp, XROCE_CAUSE_MODIFY);
	} else {
		set_state(qp, IB_MIG_MIGRATED, XROCE_CAUSE_MODIFY);
		apm->probe.on &= apm->unconfirmed;
	}
}

bool xroce_apm_ready(const struct xroce_qp *qp)
{
	return qp->apm.state == IB_MIG_ARMED && !qp->apm.probe.on;
}

void xroce_apm_repeat_armed(struct xroce_qp *qp)
{
	if (qp->apm.state == IB_MIG_ARMED && !qp->apm.options.no_events)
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
	const struct xroce_apm *apm = &qp->apm;

	return !apm->unconfirmed && (apm->state == IB_MIG_REARM || apm->options.follow_unarmed);
}

static void confirm(struct xroce_qp *qp, u64 now)
{
	qp->apm.unconfirmed = false;
	qp->apm.settled_at = now + SETTLING_TIME;
}

static enum xroce_origin refuse(struct xroce_qp *qp, const struct xroce_header *hdr,
				bool by_alternate)
{
	struct xroce_apm *apm = &qp->apm;

	if (apm->unconfirmed && by_alternate)
		apm->holdoff_until = 0;
	if (apm->state == IB_MIG_ARMED && hdr->migreq && !apm->error_reported) {
		apm->error_reported = true;
		tell_program(qp, IB_EVENT_PATH_MIG_ERR, XROCE_CAUSE_UNKNOWN_PATH);
	}
	return by_alternate ? XROCE_FROM_ALTERNATE : XROCE_FROM_ELSEWHERE;
}

/* Takes the peer's state from a packet, once the peer is known to be on the primary path. */
static void follow_peers_state(struct xroce_qp *qp, const struct xroce_header *hdr)
{
	struct xroce_apm *apm = &qp->apm;

	apm->holdoff_until = 0;
	if (apm->state == IB_MIG_REARM) {
		if (!hdr->migreq)
			arm(qp);
	} else if (apm->probe.interval &&
		   (hdr->probe == XROCE_PROBE_ANSWER || hdr->traits & XROCE_ACK)) {
		apm->probe.on = false;
	}
}

enum xroce_origin xroce_apm_receive(struct xroce_qp *qp, const struct xroce_packet *pkt, u64 now)
{
	/* Both are true if the program has made the two paths the same. */
	bool by_alternate = xroce_came_by(&qp->alternate, pkt->flow);
	bool by_primary = xroce_came_by(&qp->primary, pkt->flow);
	bool armed = qp->apm.state == IB_MIG_ARMED;
	const struct xroce_header *hdr = &pkt->hdr;

	if (qp->apm.unconfirmed && by_primary) {
		if (by_alternate ? !hdr->migreq : !is_settled(qp, now) && !holdoff_is_over(qp, now))
			return XROCE_FROM_UNSETTLED;
		confirm(qp, now);
	} else if (by_alternate && hdr->migreq && (armed || (!by_primary && may_follow(qp)))) {
		if (!(armed && (by_primary || is_settled(qp, now))) && !holdoff_is_over(qp, now))
			return XROCE_FROM_UNSETTLED;
		xroce_apm_migrate(qp, XROCE_CAUSE_PEER);
		confirm(qp, now);
	} else if (!by_primary) {
		return refuse(qp, hdr, by_alternate);
	}
	follow_peers_state(qp, hdr);
	return XROCE_FROM_PRIMARY;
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
	xroce_probe_send(qp, &apm->probe, XROCE_PROBE_QUERY, MAX_PROBE_INTERVAL, batch, now);
}
