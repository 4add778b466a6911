// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "object/mw.h"
#include "transport/recv_target.h"
#include "transport/window.h"

enum responder_error {
	NO_ERROR,
	NOT_READY,
	PAGE_FAULT,
	BAD_REQUEST,	/* out of place in a message, or not allowed on this QP */
	BAD_SHAPE,	/* a wrong length or alignment, or one read too many */
	BAD_SRQ,
	BAD_RKEY,
	BAD_INVALIDATION,
	SRQ_FAILED,
	CANNOT_SERVE,	/* only injection rules cause this one and the last */
	/* The rest are errors of the receive WQE. */
	RECV_TOO_SHORT,
	RECV_BAD_KEY,
	RECV_MALFORMED,
	RECV_FLUSHED,
};

/*
 * Each error ends a reliable connection with a NAK, and gives @status to the receive WQE that the
 * message was using, if any. The letters are the fault classes of the IBA.
 */
static const struct {
	u8 syndrome;
	enum ib_wc_status status;
	enum ib_event_type event;
	enum xroce_cause cause;
} errors[] = {
	/* Class C */
	[BAD_REQUEST]		= { XROCE_NAK_INVALID_REQUEST, IB_WC_REM_INV_REQ_ERR,
				    IB_EVENT_QP_REQ_ERR, XROCE_CAUSE_REQUEST_FORBIDDEN },
	[BAD_SHAPE]		= { XROCE_NAK_INVALID_REQUEST, IB_WC_REM_INV_REQ_ERR,
				    IB_EVENT_QP_ACCESS_ERR, XROCE_CAUSE_REQUEST_SHAPE },
	[BAD_RKEY]		= { XROCE_NAK_ACCESS, IB_WC_LOC_ACCESS_ERR,
				    IB_EVENT_QP_ACCESS_ERR, XROCE_CAUSE_REQUEST_KEY },
	[RECV_TOO_SHORT]	= { XROCE_NAK_INVALID_REQUEST, IB_WC_LOC_LEN_ERR,
				    IB_EVENT_QP_FATAL, XROCE_CAUSE_RECV_LENGTH },
	/* Class J */
	[BAD_INVALIDATION]	= { XROCE_NAK_ACCESS, IB_WC_REM_INV_REQ_ERR,
				    IB_EVENT_QP_ACCESS_ERR, XROCE_CAUSE_REQUEST_KEY },
	/* Class A */
	[RECV_BAD_KEY]		= { XROCE_NAK_OPERATIONAL, IB_WC_LOC_PROT_ERR,
				    IB_EVENT_QP_FATAL, XROCE_CAUSE_RECV_KEY },
	[RECV_MALFORMED]	= { XROCE_NAK_OPERATIONAL, IB_WC_LOC_QP_OP_ERR,
				    IB_EVENT_QP_FATAL, XROCE_CAUSE_RECV_INVALID },
	[CANNOT_SERVE]		= { XROCE_NAK_OPERATIONAL, IB_WC_WR_FLUSH_ERR,
				    IB_EVENT_QP_FATAL, XROCE_CAUSE_INJECTED },
	[RECV_FLUSHED]		= { XROCE_NAK_OPERATIONAL, IB_WC_WR_FLUSH_ERR,
				    IB_EVENT_QP_FATAL, XROCE_CAUSE_INJECTED },
	/* These two are particular to XRC and SRQs, and have no class here. */
	[BAD_SRQ]		= { XROCE_NAK_INVALID_RD_REQUEST, IB_WC_REM_INV_REQ_ERR,
				    IB_EVENT_QP_ACCESS_ERR, XROCE_CAUSE_REQUEST_SRQ },
	[SRQ_FAILED]		= { XROCE_NAK_OPERATIONAL, IB_WC_WR_FLUSH_ERR,
				    IB_EVENT_QP_FATAL, XROCE_CAUSE_SRQ_FAILED },
};

struct xroce_sgl xroce_remote_sgl(struct xroce_qp *qp, const struct ib_pd *pd,
				  const struct xroce_sge *remote, int rights)
{
	return (struct xroce_sgl){ xroce_qp_paging_accessor(qp, pd, rights, true), remote, 1 };
}

static int rights_needed(const struct xroce_header *hdr)
{
	u32 traits = hdr->traits;

	if (traits & XROCE_FLUSH)
		return xroce_flush_rights(hdr->flush_type, hdr->flush_level);
	return (traits & (XROCE_WRITE | XROCE_ATOMIC_WRITE) ? IB_ACCESS_REMOTE_WRITE : 0) |
	       (traits & XROCE_READ ? IB_ACCESS_REMOTE_READ : 0) |
	       (traits & XROCE_ATOMIC ? IB_ACCESS_REMOTE_ATOMIC : 0);
}

static enum responder_error refuse(struct xroce_qp *qp, enum responder_error error,
				   enum xroce_reason reason)
{
	qp->resp.reason = reason;
	return error;
}

/* Returns @error if @err says that a key was refused. */
static enum responder_error key_error(struct xroce_qp *qp, enum responder_error error, int err)
{
	if (likely(!err))
		return NO_ERROR;
	return refuse(qp, err == -EAGAIN ? PAGE_FAULT : error, xroce_key_reason(err));
}

static enum responder_error not_ready(struct xroce_qp *qp)
{
	return refuse(qp, NOT_READY, qp->resp.force_rnr ? XROCE_REASON_INJECTED : 0);
}

/* Returns the error that gives either end the status that an injection rule has chosen. */
static enum responder_error inject(struct xroce_qp *qp, enum ib_wc_status status)
{
	static const enum responder_error causing[] = {
		[IB_WC_LOC_LEN_ERR]	= RECV_TOO_SHORT,
		[IB_WC_LOC_QP_OP_ERR]	= RECV_MALFORMED,
		[IB_WC_LOC_PROT_ERR]	= RECV_BAD_KEY,
		[IB_WC_WR_FLUSH_ERR]	= RECV_FLUSHED,
		[IB_WC_LOC_ACCESS_ERR]	= BAD_RKEY,
		[IB_WC_REM_INV_REQ_ERR]	= BAD_REQUEST,
		[IB_WC_REM_ACCESS_ERR]	= BAD_RKEY,
		[IB_WC_REM_OP_ERR]	= CANNOT_SERVE,
	};

	return refuse(qp, causing[status], XROCE_REASON_INJECTED);
}

static enum responder_error hold_recv(struct xroce_qp *qp, const struct xroce_recv_target *target)
{
	if (xroce_hold_recv(qp, target, 0))
		return not_ready(qp);
	return unlikely(qp->recv->injected) ? inject(qp, qp->recv->injected) : NO_ERROR;
}

static enum responder_error check_request(struct xroce_qp *qp, const struct xroce_header *hdr)
{
	const struct xroce_responder *resp = &qp->resp;
	u32 traits = hdr->traits;

	if (unlikely(hdr->reason) && xroce_qp_is_reliable(qp) &&
	    xroce_status_is_remote(hdr->reason - XROCE_REFUSE_WITH))
		return inject(qp, hdr->reason - XROCE_REFUSE_WITH);
	if (traits & XROCE_FIRST ? resp->kind : !(traits & resp->kind))
		return refuse(qp, BAD_REQUEST, XROCE_REASON_PACKET_ORDER);
	/* A first packet that has met a page fault has taken its receive WQE already. */
	if ((!(traits & XROCE_FIRST) || resp->holds_recv) && hdr->srqn != resp->srq.number)
		return refuse(qp, BAD_SRQ, XROCE_REASON_UNKNOWN_SRQ);
	if (rights_needed(hdr) & ~qp->access || (traits & XROCE_FLUSH && !rights_needed(hdr)))
		return refuse(qp, BAD_REQUEST, XROCE_REASON_QP_RIGHT);
	/* Only a last packet may be short (IBA C9-92), and a message has a limit (C9-94). */
	if ((traits & XROCE_LAST ? hdr->payload_len > qp->mtu : hdr->payload_len != qp->mtu) ||
	    hdr->dma_len > qp->hca->profile.max_msg_sz)
		return refuse(qp, BAD_SHAPE, XROCE_REASON_PACKET_LENGTH);
	return NO_ERROR;
}

static enum responder_error execute_send(struct xroce_qp *qp,
					 const struct xroce_recv_target *target,
					 const struct xroce_packet *pkt)
{
	const struct xroce_responder *resp = &qp->resp;
	enum responder_error error = hold_recv(qp, target);
	struct xroce_sgl sgl;
	int err;

	if (error)
		return error;
	if (qp->recv->malformed)
		return refuse(qp, RECV_MALFORMED, XROCE_REASON_NONE);
	if (resp->offset + pkt->hdr.payload_len >
	    min_t(u64, qp->recv->length, qp->hca->profile.max_msg_sz))
		return refuse(qp, RECV_TOO_SHORT, XROCE_REASON_SHORT_RECEIVE);
	sgl = xroce_held_sgl(qp, target);
	err = xroce_sgl_from_packet(&sgl, resp->offset, pkt);
	if (err || !(pkt->hdr.traits & XROCE_IETH))
		return key_error(qp, RECV_BAD_KEY, err);

	sgl.who.pd = target->pd;
	return key_error(qp, BAD_INVALIDATION, xroce_invalidate(&sgl.who, pkt->hdr.rkey));
}

static enum responder_error execute_write(struct xroce_qp *qp,
					  const struct xroce_recv_target *target,
					  const struct xroce_packet *pkt)
{
	const struct xroce_responder *resp = &qp->resp;
	const struct xroce_header *hdr = &pkt->hdr;
	u32 left = resp->remote.length - resp->offset;
	enum responder_error error = hdr->traits & XROCE_IMMDT ? hold_recv(qp, target) : NO_ERROR;
	struct xroce_sgl sgl;
	int err;

	if (error)
		return error;
	if (hdr->traits & XROCE_LAST ? hdr->payload_len != left : hdr->payload_len >= left)
		return refuse(qp, BAD_SHAPE, XROCE_REASON_PACKET_LENGTH);
	sgl = xroce_remote_sgl(qp, target->pd, &resp->remote, IB_ACCESS_REMOTE_WRITE);
	/* A write that would end outside its region must not begin. */
	err = (hdr->traits & XROCE_ONLY) == XROCE_FIRST ? xroce_sgl_check(&sgl, NULL) : 0;
	return key_error(qp, BAD_RKEY, err ?: xroce_sgl_from_packet(&sgl, resp->offset, pkt));
}

/* An atomic write has exactly eight bytes (IBA oA19-28), which are aligned (A19.4.2). */
static bool is_one_word(const struct xroce_header *hdr)
{
	return IS_ALIGNED(hdr->va, sizeof(u64)) &&
	       (hdr->traits & XROCE_ATOMIC ||
		(hdr->dma_len == sizeof(u64) && hdr->payload_len == sizeof(u64)));
}

/*
 * Carries out a read, an atomic or a flush. A flush only has its key checked, because each write
 * was complete when its packet was accepted.
 */
static enum responder_error execute_answered(struct xroce_qp *qp,
					     const struct xroce_recv_target *target,
					     const struct xroce_packet *pkt)
{
	const struct xroce_header *hdr = &pkt->hdr;
	bool atomic = hdr->traits & (XROCE_ATOMIC | XROCE_ATOMIC_WRITE);
	struct xroce_sgl sgl;
	u64 original = 0;
	int err;

	if (hdr->traits & xroce_missing_traits(&qp->hca->profile))
		return refuse(qp, BAD_REQUEST, XROCE_REASON_QP_RIGHT);
	if (!xroce_resp_res_available(qp))
		return refuse(qp, BAD_SHAPE, XROCE_REASON_READ_DEPTH);
	if (atomic && !is_one_word(hdr))
		return refuse(qp, BAD_SHAPE, XROCE_REASON_MISALIGNED);
	sgl = xroce_remote_sgl(qp, target->pd, &qp->resp.remote, rights_needed(hdr));
	if (atomic)
		err = xroce_sgl_atomic(&sgl, pkt, &original);
	else if (hdr->flush_level == IB_FLUSH_MR)
		err = xroce_mr_check(&sgl.who, hdr->rkey);
	else
		err = xroce_sgl_check(&sgl, NULL);
	if (!err)
		xroce_resp_res_add(qp, hdr, original);
	return key_error(qp, BAD_RKEY, err);
}

static void begin_message(struct xroce_responder *resp, const struct xroce_header *hdr)
{
	resp->offset = 0;
	if (!resp->holds_recv)
		resp->srq = (struct xroce_srq_id){ .number = hdr->srqn };
	resp->remote = (struct xroce_sge){
		.addr = hdr->va,
		.length = hdr->traits & XROCE_ATOMIC ? sizeof(u64) : hdr->dma_len,
		.key = hdr->rkey,
	};
}

static void end_message(struct xroce_qp *qp, const struct xroce_recv_target *target,
			const struct xroce_header *hdr)
{
	struct ib_wc wc = {
		.opcode = hdr->traits & XROCE_WRITE ? IB_WC_RECV_RDMA_WITH_IMM : IB_WC_RECV,
		.byte_len = qp->resp.offset,
		.src_qp = qp->dest_qpn,
		.wc_flags = hdr->traits & XROCE_IMMDT ? IB_WC_WITH_IMM : 0,
		.ex.imm_data = hdr->imm_data,
	};

	if (hdr->traits & XROCE_IETH) {
		wc.wc_flags = IB_WC_WITH_INVALIDATE;
		wc.ex.invalidate_rkey = hdr->rkey;
	}
	qp->resp.kind = 0;
	qp->resp.msn++;
	/* On UC, a receive WQE may be left over from a message that was cut short. */
	if (hdr->traits & (XROCE_SEND | XROCE_IMMDT))
		xroce_complete_recv(qp, target, &wc, hdr->solicited);
}

static void accept_packet(struct xroce_qp *qp, const struct xroce_recv_target *target,
			  const struct xroce_header *hdr)
{
	struct xroce_responder *resp = &qp->resp;

	resp->psn += hdr->traits & XROCE_READ ? xroce_qp_packets(qp, hdr->dma_len) : 1;
	resp->offset += hdr->payload_len;
	resp->kind = hdr->traits & XROCE_PAYLOAD;
	resp->nak_sent = false;
	if (xroce_qp_is_reliable(qp))
		xroce_queue_ack(qp, hdr->ackreq && hdr->traits & XROCE_PAYLOAD);
	if (hdr->traits & XROCE_LAST)
		end_message(qp, target, hdr);
}

static enum responder_error execute(struct xroce_qp *qp, const struct xroce_packet *pkt)
{
	const struct xroce_header *hdr = &pkt->hdr;
	struct xroce_recv_target target;
	enum responder_error error;

	if (hdr->traits & XROCE_FIRST)
		begin_message(&qp->resp, hdr);
	if (!xroce_recv_target_get(qp, &qp->resp.srq, &target))
		return refuse(qp, BAD_SRQ, XROCE_REASON_UNKNOWN_SRQ);

	if (target.srq && READ_ONCE(target.srq->error))
		error = refuse(qp, SRQ_FAILED, XROCE_REASON_NONE);
	else if (hdr->traits & XROCE_SEND)
		error = execute_send(qp, &target, pkt);
	else if (hdr->traits & XROCE_WRITE)
		error = execute_write(qp, &target, pkt);
	else
		error = execute_answered(qp, &target, pkt);

	if (!error)
		accept_packet(qp, &target, hdr);
	xroce_recv_target_put(qp, &target);
	return error;
}

static enum xroce_counter verdict(enum responder_error error)
{
	switch (error) {
	case NO_ERROR:
		return XROCE_RX_ACCEPTED;
	case NOT_READY:
		return XROCE_RX_NO_BUFFER;
	case PAGE_FAULT:
		return XROCE_RX_PAGE_FAULT;
	case BAD_RKEY:
	case BAD_INVALIDATION:
		return XROCE_RX_ACCESS_ERROR;
	default:
		return XROCE_RX_INVALID_REQUEST;
	}
}

static void fail(struct xroce_qp *qp, enum responder_error error)
{
	xroce_qp_set_error(qp, IB_QPS_ERR, errors[error].cause, qp->resp.reason);
	/*
	 * The CQE reports an error of the receive WQE. But on XRC it goes to the SRQ's owner, so
	 * the target's users need an event too.
	 */
	if (error < RECV_TOO_SHORT || qp->type == IB_QPT_XRC_TGT)
		xroce_event_raise(&qp->events, errors[error].event, errors[error].cause);
	xroce_fail_recv(qp, errors[error].status);
}

/*
 * On UC, a PSN gap or a bad request costs the rest of one message but no receive WQE, and any FIRST
 * packet starts afresh (class D). Only a receive WQE that is itself wrong ends the connection
 * (class A).
 */
static enum xroce_counter receive_unreliable(struct xroce_qp *qp, const struct xroce_packet *pkt)
{
	struct xroce_responder *resp = &qp->resp;
	enum responder_error error;

	if (pkt->hdr.traits & XROCE_FIRST) {
		resp->kind = 0;
		resp->psn = pkt->hdr.psn;
	} else if (!resp->kind || xroce_psn_diff(pkt->hdr.psn, resp->psn)) {
		resp->kind = 0;
		return XROCE_RX_OUT_OF_SEQUENCE;
	}

	error = check_request(qp, &pkt->hdr) ?: execute(qp, pkt);
	if (error == PAGE_FAULT)
		return XROCE_RX_PAGE_FAULT;
	if (error)
		resp->kind = 0;
	if (error == RECV_BAD_KEY || error == RECV_MALFORMED ||
	    (resp->holds_recv && qp->recv->injected))
		fail(qp, error);
	else if (error && !qp->error)
		qp->reason = resp->reason;
	return error == RECV_TOO_SHORT ? XROCE_RX_TOO_LONG : verdict(error);
}

static enum xroce_counter execute_reliable(struct xroce_qp *qp, const struct xroce_packet *pkt)
{
	struct xroce_responder *resp = &qp->resp;
	enum responder_error error = check_request(qp, &pkt->hdr) ?: execute(qp, pkt);

	if (unlikely(error > PAGE_FAULT) && xroce_read_is_postponed(qp, resp->psn))
		error = refuse(qp, PAGE_FAULT, XROCE_REASON_PAGE_FAULT);
	if (error == NOT_READY || error == PAGE_FAULT) {
		xroce_queue_nak(qp, XROCE_KIND_RNR | qp->min_rnr_timer, resp->reason);
	} else if (error) {
		xroce_queue_nak(qp, errors[error].syndrome, resp->reason);
		fail(qp, error);
	}
	return verdict(error);
}

/*
 * A stray packet of an earlier connection must not be kept until its PSN falls due. It would come
 * before this connection's first packet, or from another QP, and so from another UDP port.
 */
static bool is_worth_keeping(const struct xroce_qp *qp, const struct xroce_packet *pkt, s32 ahead)
{
	return qp->resp.sport && pkt->flow->sport == qp->resp.sport && ahead < XROCE_MAX_WINDOW &&
	       !xroce_is_rnr_nak(qp->responses.nak);
}

static enum xroce_counter receive_reliable(struct xroce_qp *qp, const struct xroce_packet *pkt,
					   u64 now)
{
	struct xroce_responder *resp = &qp->resp;
	s32 ahead = xroce_psn_diff(pkt->hdr.psn, resp->psn);

	if (ahead < 0) {
		xroce_answer_duplicate(qp, &pkt->hdr);
		return XROCE_RX_DUPLICATE;
	}
	if (ahead > 0) {
		if (!resp->nak_sent)
			xroce_queue_nak(qp, XROCE_NAK_SEQUENCE, XROCE_REASON_NONE);
		if (is_worth_keeping(qp, pkt, ahead))
			xroce_reorder_add(qp, &qp->early_requests, pkt, now);
		return XROCE_RX_OUT_OF_SEQUENCE;
	}

	resp->sport = pkt->flow->sport;
	if (unlikely(resp->nak_sent) && xroce_reorder_first(&qp->early_requests)) {
		/* The requester should hear at once that the gap has closed. */
		qp->responses.ack_pending = true;
		resp->resent = pkt->hdr.ackreq;
	}
	return execute_reliable(qp, pkt);
}

bool xroce_responder_catch_up(struct xroce_qp *qp, u64 now)
{
	struct xroce_reorder *early = &qp->early_requests;
	struct xroce_responder *resp = &qp->resp;
	const struct xroce_packet *pkt;
	int budget = XROCE_BATCH;

	while ((pkt = xroce_reorder_first(early))) {
		s32 ahead = xroce_psn_diff(pkt->hdr.psn, resp->psn);

		if (!xroce_qp_can_receive(qp) || xroce_is_rnr_nak(qp->responses.nak) ||
		    now >= early->expires_at) {
			xroce_reorder_clear(qp, early);
			break;
		}
		if (ahead > 0) {
			/* Otherwise the missing packets may just have been overtaken. */
			if (resp->resent)
				xroce_queue_nak(qp, XROCE_NAK_SEQUENCE, XROCE_REASON_NONE);
			break;
		}
		if (!budget--)
			return true;
		if (!ahead)
			execute_reliable(qp, pkt);
		xroce_reorder_drop_first(qp, early);
	}
	resp->resent = false;
	return false;
}

bool xroce_responder_needs_recv(const struct xroce_qp *qp, const struct xroce_header *hdr)
{
	return xroce_qp_is_reliable(qp) && xroce_qp_can_receive(qp) && !qp->resp.holds_recv &&
	       hdr->traits & (XROCE_SEND | XROCE_IMMDT) && !xroce_psn_diff(hdr->psn, qp->resp.psn);
}

enum xroce_counter xroce_responder_receive(struct xroce_qp *qp, const struct xroce_packet *pkt,
					   u64 now)
{
	bool reliable = xroce_qp_is_reliable(qp);

	/* A duplicate does not establish a connection: it is left over from an earlier one. */
	if (!qp->established && (!reliable || xroce_psn_diff(pkt->hdr.psn, qp->resp.psn) >= 0)) {
		qp->established = true;
		if (qp->state == IB_QPS_RTR)
			xroce_event_raise(&qp->events, IB_EVENT_COMM_EST,
					  XROCE_CAUSE_FIRST_REQUEST);
	}
	return reliable ? receive_reliable(qp, pkt, now) : receive_unreliable(qp, pkt);
}
