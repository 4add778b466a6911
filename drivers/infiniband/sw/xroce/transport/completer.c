// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/completer.h"
#include "transport/qp.h"

/*
 * Any response acknowledges the sends and writes before it. It does not complete a read, an atomic
 * or a flush: if one of those comes before it, that request's own response was lost.
 */
static bool acknowledge_before(struct xroce_qp *qp, u32 psn, u64 now)
{
	while (qp->req.unacked != psn && xroce_qp_can_send(qp)) {
		const struct xroce_cached_swqe *send = xroce_sq_oldest(&qp->sq);

		if (xroce_send_has_response(send)) {
			xroce_retry_gap(qp, now);
			return false;
		}
		xroce_retry_progress(qp, xroce_psn_before(psn, send->end_psn) ? psn : send->end_psn,
				     now);
	}
	return xroce_qp_can_send(qp);
}

static enum xroce_counter fail(struct xroce_qp *qp, enum ib_wc_status status,
			       enum xroce_reason reason)
{
	xroce_requester_fail(qp, status, reason);
	return status == IB_WC_BAD_RESP_ERR ? XROCE_RX_BAD_RESPONSE : XROCE_RX_ACCEPTED;
}

static enum xroce_counter receive_nak(struct xroce_qp *qp, const struct xroce_header *hdr, u64 now)
{
	enum xroce_reason reason = hdr->reason < XROCE_NUM_REASONS ? hdr->reason : 0;
	u8 syndrome = hdr->syndrome;

	if ((syndrome & XROCE_SYNDROME_KIND) == XROCE_KIND_RNR) {
		xroce_retry_rnr(qp, syndrome & XROCE_SYNDROME_VALUE, reason, now);
		return XROCE_RX_ACCEPTED;
	}

	switch (syndrome) {
	case XROCE_NAK_SEQUENCE:
		xroce_retry_gap(qp, now);
		return XROCE_RX_ACCEPTED;
	case XROCE_NAK_INVALID_REQUEST:
	case XROCE_NAK_INVALID_RD_REQUEST:
		return fail(qp, IB_WC_REM_INV_REQ_ERR, reason);
	case XROCE_NAK_ACCESS:
		return fail(qp, IB_WC_REM_ACCESS_ERR, reason);
	case XROCE_NAK_OPERATIONAL:
		return fail(qp, IB_WC_REM_OP_ERR, reason);
	default:
		return XROCE_RX_BAD_RESPONSE;
	}
}

/*
 * Places a read response or an atomic's result. After a retry, a FIRST packet can belong to the
 * middle of a read, so only lengths are checked, and not opcodes.
 */
static enum xroce_counter receive_data(struct xroce_qp *qp, const struct xroce_packet *pkt, u64 now)
{
	const struct xroce_cached_swqe *send = xroce_sq_oldest(&qp->sq);
	struct xroce_sgl sgl = xroce_send_sgl(qp, send);
	u32 offset = (qp->req.unacked - send->psn) * qp->mtu;
	const struct xroce_header *hdr = &pkt->hdr;
	int err;

	if (send->traits & XROCE_ATOMIC && hdr->traits & XROCE_ATOMIC_ACK)
		err = xroce_sgl_write(&sgl, 0, &hdr->original, sizeof(hdr->original));
	else if (send->traits & XROCE_READ && hdr->traits & XROCE_READ_RESPONSE &&
		 hdr->payload_len == min(send->length - offset, qp->mtu))
		err = xroce_sgl_from_packet(&sgl, offset, pkt);
	else if (send->traits & (XROCE_FLUSH | XROCE_ATOMIC_WRITE) &&
		 hdr->traits & XROCE_READ_RESPONSE && !hdr->payload_len)
		err = 0;
	else
		return fail(qp, IB_WC_BAD_RESP_ERR, XROCE_REASON_NONE);
	/* The page has gone since the request was sent, which will be repeated once it is back. */
	if (unlikely(err == -EAGAIN)) {
		xroce_retry_go_back(qp);
		return XROCE_RX_PAGE_FAULT;
	}
	if (err)
		return fail(qp, IB_WC_LOC_PROT_ERR, xroce_key_reason(err));

	qp->retry.more_to_come = !(hdr->traits & XROCE_LAST);
	xroce_retry_progress(qp, qp->req.unacked + 1, now);
	return XROCE_RX_ACCEPTED;
}

static enum xroce_counter receive(struct xroce_qp *qp, const struct xroce_packet *pkt, u64 now)
{
	const struct xroce_header *hdr = &pkt->hdr;
	struct xroce_requester *req = &qp->req;
	u32 psn = req->unacked + xroce_psn_diff(hdr->psn, req->unacked);
	bool nak = (hdr->syndrome & XROCE_SYNDROME_KIND) != XROCE_KIND_ACK;
	bool ack = hdr->traits & XROCE_ACK;

	if (xroce_psn_before(psn, req->unacked)) {
		if (!nak)
			xroce_retry_duplicate(qp, psn);
		return XROCE_RX_DUPLICATE;
	}
	if (!xroce_psn_before(psn, req->sent) || (nak && !ack))
		return XROCE_RX_BAD_RESPONSE;

	if (!acknowledge_before(qp, psn + (ack && !nak), now))
		return XROCE_RX_OUT_OF_SEQUENCE;
	if (nak)
		return receive_nak(qp, hdr, now);
	return ack ? XROCE_RX_ACCEPTED : receive_data(qp, pkt, now);
}

enum xroce_counter xroce_completer_receive(struct xroce_qp *qp, const struct xroce_packet *pkt,
					   u64 now)
{
	enum xroce_counter verdict = receive(qp, pkt, now);

	if (verdict == XROCE_RX_OUT_OF_SEQUENCE)
		xroce_reorder_add(qp, &qp->early_responses, pkt, now);
	return verdict;
}

bool xroce_completer_catch_up(struct xroce_qp *qp, u64 now)
{
	struct xroce_reorder *early = &qp->early_responses;
	const struct xroce_packet *pkt;
	int budget = XROCE_BATCH;

	while ((pkt = xroce_reorder_first(early))) {
		if (!budget--)
			return true;
		if (!xroce_qp_can_send(qp) || now >= early->expires_at)
			xroce_reorder_clear(qp, early);
		else if (receive(qp, pkt, now) != XROCE_RX_OUT_OF_SEQUENCE)
			xroce_reorder_drop_first(qp, early);
		else
			break;
	}
	return false;
}
