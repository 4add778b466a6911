// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/completer.h"
#include "transport/datagram.h"
#include "transport/failover.h"
#include "transport/recv_target.h"
#include "transport/transport.h"

#define MIN_PAUSE	(50 * NSEC_PER_USEC)
#define MAX_PAUSE	(4 * NSEC_PER_MSEC)

enum xroce_counter xroce_transport_receive(struct xroce_qp *qp, const struct xroce_packet *pkt,
					   u64 now)
{
	bool request = pkt->hdr.traits & XROCE_REQUEST;
	enum xroce_counter verdict;

	if (unlikely(pkt->hdr.probe))
		return xroce_failover_receive_probe(qp, pkt, now);
	if ((pkt->hdr.opcode & XROCE_TRANSPORT_MASK) != qp->transport ||
	    qp->type == (request ? IB_QPT_XRC_INI : IB_QPT_XRC_TGT))
		return XROCE_RX_BAD_OPCODE;
	if (!(request ? xroce_qp_can_receive(qp) : xroce_qp_can_send(qp)))
		return XROCE_RX_BAD_STATE;
	if (xroce_qp_is_datagram(qp))
		return xroce_datagram_receive(qp, pkt);
	verdict = xroce_failover_admit(qp, pkt, now);
	if (verdict != XROCE_RX_ACCEPTED)
		return verdict;
	return request ? xroce_responder_receive(qp, pkt, now) :
			 xroce_completer_receive(qp, pkt, now);
}

/* The pause doubles each time that the same packet is refused. */
static void pause_sending(struct xroce_qp *qp, u32 psn, u64 now)
{
	if (now < qp->paused_until)
		return;
	qp->pause_ns = psn == qp->pause_psn ?
		       clamp_t(u32, 2 * qp->pause_ns, MIN_PAUSE, MAX_PAUSE) : MIN_PAUSE;
	qp->pause_psn = psn;
	qp->paused_until = now + qp->pause_ns;
	qp->paused = true;
}

static bool send_connected(struct xroce_qp *qp, struct xroce_batch *batch, u64 now)
{
	bool more;

	if (xroce_backup_poll(qp, batch, now))
		return true;
	batch->flow = qp->primary.flow;
	xroce_responses_poll(qp, batch);
	more = xroce_requester_poll(qp, batch, now);
	xroce_apm_poll(qp, batch, now);
	return more || !xroce_batch_has_room(batch);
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

bool xroce_transport_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now)
{
	bool more = false;

	batch->next_qp = NULL;
	if (qp->state < IB_QPS_RTR)
		return false;

	/* Nothing is sent halfway through, since an ACK says that nothing more has been kept. */
	if (xroce_responder_catch_up(qp, now) || xroce_completer_catch_up(qp, now))
		return true;
	xroce_macroflow_begin_poll(qp, now);
	if (xroce_qp_can_send(qp))
		xroce_retry_poll(qp, now);

	qp->paused = now < qp->paused_until;
	if (!qp->paused)
		more = xroce_qp_is_datagram(qp) ? xroce_datagram_poll(qp, batch) :
						  send_connected(qp, batch, now);
	batch->next_qp = xroce_macroflow_end_poll(qp, more);

	if (xroce_qp_can_send(qp))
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

static void request_refused(struct xroce_qp *qp, u32 psn)
{
	xroce_macroflow_congested(qp);
	xroce_requester_rewind(qp, psn);
}

void xroce_transport_refused(struct xroce_qp *qp, const struct xroce_tx_desc *desc, u64 now)
{
	pause_sending(qp, desc->psn, now);
	/* An unreliable WQE may have completed already, so its packet is lost, as over UDP. */
	if (!xroce_qp_is_reliable(qp))
		return;
	/* A probe is repeated anyway, until it has been answered. */
	if (desc->opcode == IB_OPCODE_UD_SEND_ONLY)
		return;
	if (!(xroce_opcode_traits(desc->opcode) & XROCE_REQUEST))
		xroce_response_refused(qp, desc);
	else if (xroce_qp_can_send(qp))
		request_refused(qp, desc->psn);
}

u64 xroce_transport_deadline(const struct xroce_qp *qp)
{
	u64 resume = min(xroce_apm_deadline(qp), xroce_backup_deadline(qp));
	u64 deadline = min(xroce_reorder_deadline(&qp->early_requests),
			   xroce_reorder_deadline(&qp->early_responses));

	if (xroce_qp_can_send(qp)) {
		deadline = min(deadline, xroce_retry_deadline(qp));
		resume = min(resume, qp->share.retry_at ?: XROCE_NEVER);
	}
	return min(deadline, qp->paused ? qp->paused_until : resume);
}
