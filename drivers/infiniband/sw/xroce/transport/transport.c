// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/completer.h"
#include "transport/datagram.h"
#include "transport/failover.h"
#include "transport/recv_target.h"
#include "transport/transport.h"

/* An interface that has taken nothing for so long is dropping packets, and UC and UD lose them. */
#define MAX_REFUSAL_TIME	(500 * NSEC_PER_MSEC)

enum xroce_counter xroce_transport_receive(struct xroce_qp *qp, const struct xroce_packet *pkt,
					   u64 now)
{
	bool request = pkt->hdr.traits & XROCE_REQUEST;
	enum xroce_counter verdict;

	if (unlikely(pkt->hdr.probe))
		return xroce_failover_receive_probe(qp, pkt, now);
	if (unlikely(pkt->hdr.traits & XROCE_CNP))
		return xroce_cnp_receive(qp, pkt, now);
	if ((pkt->hdr.opcode & XROCE_TRANSPORT_MASK) != qp->transport ||
	    qp->type == (request ? IB_QPT_XRC_INI : IB_QPT_XRC_TGT))
		return XROCE_RX_BAD_OPCODE;
	if (!(request ? xroce_qp_can_receive(qp) : xroce_qp_can_send(qp)))
		return XROCE_RX_BAD_STATE;
	verdict = xroce_qp_is_datagram(qp) ? xroce_datagram_admit(qp, pkt) :
					     xroce_failover_admit(qp, pkt, now);
	if (verdict != XROCE_RX_ACCEPTED)
		return verdict;
	if (unlikely(INET_ECN_is_ce(pkt->flow->traffic_class)))
		xroce_ecn_marked(qp, pkt, now);
	if (!xroce_qp_is_reliable(qp))
		return xroce_paging_receive(qp, pkt);
	return request ? xroce_responder_receive(qp, pkt, now) :
			 xroce_completer_receive(qp, pkt, now);
}

static void address(struct xroce_batch *batch, const struct xroce_flow *flow)
{
	batch->flow = *flow;
	xroce_ecn_set(&batch->flow, INET_ECN_ECT_0);
}

static bool send_connected(struct xroce_qp *qp, struct xroce_batch *batch, u64 now)
{
	bool more;

	/* Under a backup, responses may take another path than requests, and so another batch. */
	if (qp->backup.association && !xroce_flows_equal(&qp->backup.reply, &qp->primary.flow)) {
		address(batch, &qp->backup.reply);
		xroce_responses_poll(qp, batch);
		if (batch->count)
			return true;
	}
	address(batch, &qp->primary.flow);
	xroce_responses_poll(qp, batch);
	more = xroce_requester_poll(qp, batch, now);
	xroce_apm_poll(qp, batch, now);
	/* On UC, the WQEs that this batch completes may have held others up. */
	return more || !xroce_batch_has_room(batch) || (batch->count && !xroce_qp_is_reliable(qp));
}

static bool send(struct xroce_qp *qp, struct xroce_batch *batch, u64 now)
{
	struct xroce_pause *pause = &qp->pause;

	pause->on = now < pause->until;
	pause->link_full = !batch->limit;
	if (pause->link_full)
		return false;
	if (xroce_cnp_poll(qp, batch))
		return true;
	if (pause->on)
		return false;
	qp->req.hold = XROCE_HOLD_NONE;
	return xroce_qp_is_datagram(qp) ? xroce_datagram_poll(qp, batch, now) :
					  send_connected(qp, batch, now);
}

static bool flush(struct xroce_qp *qp)
{
	bool more = false;

	if (xroce_qp_has_sq(qp))
		more = xroce_requester_flush(qp);
	if (qp->state == IB_QPS_ERR)
		more |= xroce_flush_recvs(qp);
	return more;
}

/* Nothing is sent halfway through, since an ACK says that nothing more has been kept. */
static bool catch_up(struct xroce_qp *qp, u64 now)
{
	if (!xroce_qp_is_reliable(qp))
		return xroce_paging_catch_up(qp);
	return xroce_responder_catch_up(qp, now) || xroce_completer_catch_up(qp, now);
}

bool xroce_transport_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now)
{
	bool more;

	batch->next_qp = NULL;
	batch->association = NULL;
	if (qp->state < IB_QPS_RTR)
		return false;
	if (unlikely(xroce_backup_is_stale(&qp->backup)))
		xroce_backup_refresh(qp);

	if (catch_up(qp, now))
		return true;
	xroce_macroflow_begin_poll(qp, now);
	if (xroce_qp_can_send(qp))
		xroce_retry_poll(qp, now);

	more = send(qp, batch, now);
	if (unlikely(qp->req.hold || qp->paging.retry_at || qp->early_requests.bytes))
		xroce_paging_set_timer(qp, now);
	batch->next_qp = xroce_macroflow_end_poll(qp, more);
	if (qp->backup.on && xroce_in_flight(&qp->req) && xroce_qp_can_send(qp) &&
	    xroce_association_use(qp->backup.association, qp->backup.slot, now))
		batch->association = qp->backup.association;

	if (xroce_qp_can_send(qp) && xroce_qp_is_reliable(qp))
		xroce_retry_start_timers(qp, now);
	if (qp->notify_drained && qp->state == IB_QPS_SQD && !xroce_sq_oldest(&qp->sq)) {
		qp->notify_drained = false;
		xroce_event_raise(&qp->events, IB_EVENT_SQ_DRAINED, XROCE_CAUSE_DRAINED);
	}
	/*
	 * Flush only with an empty batch: packets may point at the buffers that a flush gives back.
	 */
	if (qp->state >= IB_QPS_SQE)
		more |= batch->count || flush(qp);
	return more;
}

static void repeat_later(struct xroce_qp *qp, const struct xroce_tx_desc *desc)
{
	/* A probe is repeated anyway, until it has been answered. */
	if (desc->opcode == IB_OPCODE_UD_SEND_ONLY)
		return;
	if (!(xroce_opcode_traits(desc->opcode) & XROCE_REQUEST)) {
		xroce_response_refused(qp, desc);
	} else if (xroce_qp_can_send(qp)) {
		xroce_macroflow_congested(qp);
		xroce_requester_rewind(qp, desc->psn);
	}
}

void xroce_transport_sent(struct xroce_qp *qp, const struct xroce_batch *batch, u32 taken, u64 now)
{
	struct xroce_pause *pause = &qp->pause;
	u32 refused = batch->count - taken;

	/* The next marked packet brings another. */
	if (batch->descs[0].opcode == XROCE_OPCODE_CNP)
		return;
	if (taken)
		pause->refused_since = 0;
	if (!xroce_qp_is_reliable(qp)) {
		if (pause->refused_since && now > pause->refused_since + MAX_REFUSAL_TIME)
			refused = 0;
		xroce_requester_sent(qp, refused);
	}
	if (likely(!refused))
		return;

	xroce_pause_start(pause, pause->refused_since, now);
	pause->refused_since = pause->refused_since ?: now;
	for (; xroce_qp_is_reliable(qp) && taken < batch->count; taken++)
		repeat_later(qp, &batch->descs[taken]);
}

u64 xroce_transport_deadline(const struct xroce_qp *qp)
{
	u64 resume = xroce_apm_deadline(qp);
	u64 deadline = min(xroce_reorder_deadline(&qp->early_requests),
			   xroce_reorder_deadline(&qp->early_responses));

	if (xroce_qp_can_send(qp)) {
		deadline = min(deadline, xroce_retry_deadline(qp));
		resume = min(resume, qp->share.retry_at ?: XROCE_NEVER);
		if (qp->req.hold == XROCE_HOLD_RATE)
			resume = min(resume, qp->rate.next_at);
	}
	deadline = min_not_zero(deadline, qp->paging.retry_at);
	if (qp->pause.link_full)
		return deadline;
	return min(deadline, qp->pause.on ? qp->pause.until : resume);
}
