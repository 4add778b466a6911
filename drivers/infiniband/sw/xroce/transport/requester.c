// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "object/frwr.h"
#include "object/mw.h"
#include "transport/qp.h"
#include "transport/window.h"

#define MAX_ACK_DISTANCE	32U

static_assert(2 * XROCE_MAX_WINDOW <= S16_MAX);

void xroce_requester_start(struct xroce_qp *qp, u32 psn)
{
	qp->req = (struct xroce_requester){
		.unacked = psn,
		.next = psn,
		.sent = psn,
		.ackreq_psn = psn,
		.cursor = qp->sq.fetched,
	};
}

struct xroce_sgl xroce_send_sgl(struct xroce_qp *qp, const struct xroce_cached_swqe *send)
{
	int rights = send->traits & (XROCE_READ | XROCE_ATOMIC) ? IB_ACCESS_LOCAL_WRITE : 0;

	return (struct xroce_sgl){
		.who = xroce_qp_paging_accessor(qp, qp->ibqp->pd, rights, false),
		.sge = send->sge,
		.num_sge = send->wqe.count,
	};
}

int xroce_send_data(struct xroce_qp *qp, struct xroce_batch *batch,
		    const struct xroce_cached_swqe *send, struct xroce_header *hdr, u32 offset)
{
	struct xroce_sgl sgl = xroce_send_sgl(qp, send);

	hdr->imm_data = send->wqe.imm_data;
	hdr->solicited = send->wqe.flags & XROCE_SEND_SOLICITED &&
			 send->traits & (XROCE_SEND | XROCE_IMMDT) &&
			 offset + hdr->payload_len == send->length;
	if (send->wqe.flags & XROCE_SEND_INLINE) {
		xroce_batch_add(batch, hdr, (const u8 *)send->sge + offset);
		return 0;
	}
	return xroce_batch_add_zerocopy(batch, hdr, &sgl, offset);
}

static void request_header(const struct xroce_qp *qp, const struct xroce_cached_swqe *send,
			   struct xroce_header *hdr, u8 operation)
{
	xroce_qp_header(qp, hdr, operation, qp->req.next);
	hdr->srqn = send->wqe.srqn;
	hdr->va = send->wqe.remote.addr;
	hdr->rkey = send->traits & XROCE_IETH ? send->wqe.invalidate_key : send->wqe.remote.rkey;
	hdr->dma_len = send->length;
	hdr->ackreq = true;
	hdr->reason = unlikely(send->refusal) ? XROCE_REFUSE_WITH + send->refusal : 0;
}

static void time_packet(struct xroce_requester *req, u64 now)
{
	if (req->next == req->sent)
		xroce_stopwatch_start(&req->stopwatch, req->next, now);
}

/* The last packet of a turn does. So do several in each window, lest one lost ACK stall it. */
static bool wants_ack(const struct xroce_qp *qp, const struct xroce_batch *batch)
{
	return qp->req.resending || !qp->share.credit || batch->count + 1 == batch->limit ||
	       qp->req.next - qp->req.ackreq_psn >= min(qp->share.window / 4, MAX_ACK_DISTANCE);
}

static int send_data_packet(struct xroce_qp *qp, const struct xroce_cached_swqe *send,
			    struct xroce_batch *batch, u64 now)
{
	struct xroce_requester *req = &qp->req;
	u32 offset = (req->next - send->psn) * qp->mtu;
	bool last = req->next + 1 == send->end_psn;
	struct xroce_header hdr;
	int err;

	request_header(qp, send, &hdr, xroce_data_operation(send->traits |
							    (offset ? 0 : XROCE_FIRST) |
							    (last ? XROCE_LAST : 0)));
	hdr.payload_len = min(send->length - offset, qp->mtu);
	hdr.ackreq = xroce_qp_is_reliable(qp) && (last || wants_ack(qp, batch));

	err = xroce_send_data(qp, batch, send, &hdr, offset);
	if (err)
		return err;
	if (hdr.ackreq) {
		req->ackreq_psn = req->next;
		time_packet(req, now);
	}
	req->next++;
	return 0;
}

static u16 *read_end(struct xroce_requester *req, u32 nth)
{
	return &req->read_ends[(req->first_read + nth) % ARRAY_SIZE(req->read_ends)];
}

/* A retry must lie within its original request. */
static u32 rest_of_request(struct xroce_requester *req)
{
	s32 left = 0;
	u32 i;

	for (i = 0; i < req->num_reads && left <= 0; i++)
		left = (s16)(*read_end(req, i) - req->next);
	return left;
}

/*
 * Returns how many PSNs the next packet of @send takes. Nothing else would slow a read's responses
 * down, so it is asked for in chunks that the window has room for.
 */
static u32 next_length(struct xroce_qp *qp, const struct xroce_cached_swqe *send)
{
	struct xroce_requester *req = &qp->req;

	if (!(send->traits & XROCE_READ))
		return 1;
	if (req->next == req->sent)
		return min(send->end_psn - req->next, qp->share.credit);
	/*
	 * A responder that has missed a request takes a part of it for a read of its own, which
	 * counts against max_rd_atomic. So only one is cut short, and the rest awaits its answer.
	 */
	return min(rest_of_request(req), req->resending ? req->resend_end - req->next : U32_MAX);
}

static int ask_for_response(struct xroce_qp *qp, const struct xroce_cached_swqe *send,
			    u32 packets, struct xroce_batch *batch, u64 now)
{
	struct xroce_requester *req = &qp->req;
	struct xroce_header hdr;
	u32 offset = (req->next - send->psn) * qp->mtu;
	u32 length = min(send->length - offset, packets * qp->mtu);
	int err = 0;

	if (unlikely(send->paged)) {
		struct xroce_sgl sgl = xroce_send_sgl(qp, send);

		err = xroce_sgl_touch(&sgl, offset, length);
		if (err)
			return err;
	}

	if (send->traits & XROCE_READ) {
		request_header(qp, send, &hdr, IB_OPCODE_RDMA_READ_REQUEST);
		hdr.va += offset;
		hdr.dma_len = length;
	} else if (send->traits & XROCE_FLUSH) {
		request_header(qp, send, &hdr, IB_OPCODE_FLUSH);
		hdr.dma_len = send->wqe.flush.length;
		hdr.flush_type = send->wqe.flush.type;
		hdr.flush_level = send->wqe.flush.level;
	} else if (send->traits & XROCE_ATOMIC_WRITE) {
		request_header(qp, send, &hdr, IB_OPCODE_ATOMIC_WRITE);
		hdr.payload_len = send->length;
	} else if (send->wqe.opcode == IB_WR_ATOMIC_FETCH_AND_ADD) {
		request_header(qp, send, &hdr, IB_OPCODE_FETCH_ADD);
		hdr.swap_add = send->wqe.remote.compare_add;
	} else {
		request_header(qp, send, &hdr, IB_OPCODE_COMPARE_SWAP);
		hdr.swap_add = send->wqe.remote.swap;
		hdr.compare = send->wqe.remote.compare_add;
	}

	if (hdr.payload_len)
		err = xroce_send_data(qp, batch, send, &hdr, 0);
	else
		xroce_batch_add(batch, &hdr, NULL);
	if (err)
		return err;
	time_packet(req, now);
	if (req->next == req->sent)
		*read_end(req, req->num_reads++) = req->next + packets;
	req->next += packets;
	return 0;
}

/* A local WQE that has been carried out has an empty PSN range, and only waits to complete. */
static bool is_done(const struct xroce_cached_swqe *send)
{
	return send->end_psn == send->psn;
}

static void complete_done(struct xroce_qp *qp)
{
	const struct xroce_cached_swqe *send;

	while (xroce_qp_can_send(qp) && (send = xroce_sq_oldest(&qp->sq)) && is_done(send)) {
		if (qp->req.cursor == qp->sq.ring.index)
			qp->req.cursor++;
		xroce_qp_complete_send(qp, IB_WC_SUCCESS);
	}
}

static int change_key(const struct xroce_qp *qp, const struct xroce_send_wqe *wqe)
{
	struct xroce_accessor who = xroce_qp_accessor(qp, qp->ibqp->pd, 0);

	switch (wqe->opcode) {
	case IB_WR_BIND_MW:
		return xroce_mw_bind(&who, &wqe->bind);
	case IB_WR_REG_MR:
		return xroce_frwr_register(&who, &wqe->bind);
	default:
		return xroce_invalidate(&who, wqe->invalidate_key);
	}
}

/* Marks a WQE as failed with @status, if @err says that one of its keys was refused. */
static void note_key_error(struct xroce_cached_swqe *send, enum ib_wc_status status, int err)
{
	if (unlikely(err)) {
		send->status = status;
		send->reason = xroce_key_reason(err);
	}
}

static void execute_locally(struct xroce_qp *qp, struct xroce_cached_swqe *send)
{
	if (!is_done(send))
		note_key_error(send, IB_WC_MW_BIND_ERR, change_key(qp, &send->wqe));
	if (send->status)
		return;
	send->end_psn = send->psn;
	qp->req.cursor++;
	complete_done(qp);
}

/* Checks a WQE before its first packet, so that the peer sees nothing of one with a bad key. */
static void check_send(struct xroce_qp *qp, struct xroce_cached_swqe *send)
{
	struct xroce_sgl sgl = xroce_send_sgl(qp, send);

	if (xroce_send_has_response(send) && !qp->max_rd_atomic) {
		send->status = IB_WC_LOC_QP_OP_ERR;
		send->reason = XROCE_REASON_READ_DEPTH;
	} else if (sgl.who.rights ||
		   (send->length > qp->mtu && !(send->wqe.flags & XROCE_SEND_INLINE))) {
		note_key_error(send, IB_WC_LOC_PROT_ERR, xroce_sgl_check(&sgl, &send->paged));
	}
}

struct xroce_cached_swqe *xroce_requester_fetch(struct xroce_qp *qp)
{
	struct xroce_cached_swqe *send = xroce_sq_fetch(&qp->sq);
	enum ib_wc_status status;

	if (!send || send->status)
		return send;
	status = xroce_injected_status(qp->hca, qp, send->traits);
	if (likely(!status))
		return send;
	if (xroce_status_is_remote(status) && !(send->traits & XROCE_LOCAL))
		send->refusal = status;
	else
		send->status = status;
	send->reason = XROCE_REASON_INJECTED;
	return send;
}

static struct xroce_cached_swqe *next_send(struct xroce_qp *qp)
{
	struct xroce_requester *req = &qp->req;
	struct xroce_cached_swqe *send;

	if (req->cursor != qp->sq.fetched)
		return xroce_sq_at(&qp->sq, req->cursor);

	send = qp->state == IB_QPS_RTS ? xroce_requester_fetch(qp) : NULL;
	if (!send)
		return NULL;
	send->psn = req->next;
	send->end_psn = req->next + xroce_qp_packets(qp, send->length);
	if (!send->status)
		check_send(qp, send);
	return send;
}

bool xroce_requester_must_wait(const struct xroce_qp *qp, const struct xroce_cached_swqe *send)
{
	const struct xroce_requester *req = &qp->req;

	/*
	 * A bind or an invalidation could take the key from an earlier WQE that may yet be sent
	 * again, so it waits for all of those. This is the local invalidate fence of IBA 10.6.5.1.
	 */
	if (send->traits & XROCE_LOCAL && send->wqe.opcode != IB_WR_REG_MR)
		return send != xroce_sq_oldest(&qp->sq);
	if (req->next != req->sent)
		return false;
	if (xroce_send_has_response(send) && req->num_reads >= qp->max_rd_atomic)
		return true;
	/* A fence waits for all earlier reads and atomics (IBA 10.8.3.3). */
	return send->wqe.flags & XROCE_SEND_FENCE && req->next == send->psn && req->num_reads;
}

static void seek(struct xroce_qp *qp, u32 psn)
{
	struct xroce_requester *req = &qp->req;

	req->next = psn;
	/* The next packet asks for an ACK, since it may be the only one to get through. */
	req->ackreq_psn = psn - XROCE_MAX_WINDOW;
	req->cursor = qp->sq.ring.index;
	while (req->cursor != qp->sq.fetched &&
	       !xroce_psn_before(psn, xroce_sq_at(&qp->sq, req->cursor)->end_psn))
		req->cursor++;
}

static void end_resend(struct xroce_qp *qp)
{
	struct xroce_requester *req = &qp->req;

	if (!req->resending || xroce_psn_before(req->next, req->resend_end))
		return;
	req->resending = false;
	if (xroce_psn_before(req->next, req->resume))
		seek(qp, req->resume);
}

static bool has_credit(struct xroce_qp *qp, const struct xroce_cached_swqe *send, u64 now)
{
	const struct xroce_requester *req = &qp->req;
	u32 most = XROCE_BATCH;

	if (qp->share.credit)
		return true;
	if (req->next - req->unacked >= XROCE_MAX_WINDOW || qp->retry.recovering)
		return false;
	/* Each chunk of a read counts against max_rd_atomic. */
	if (send->traits & XROCE_READ)
		most = max(most, qp->share.window / max_t(u32, qp->max_rd_atomic, 1));
	return xroce_macroflow_ask(qp, most, now);
}

bool xroce_requester_too_early(struct xroce_qp *qp, u64 now)
{
	if (likely(!qp->rate.kbps) || now >= qp->rate.next_at)
		return false;
	qp->req.hold = XROCE_HOLD_RATE;
	return true;
}

void xroce_requester_charge(struct xroce_qp *qp, const struct xroce_batch *batch, u64 now)
{
	if (unlikely(qp->rate.kbps))
		xroce_rate_charge(&qp->rate, batch->descs[batch->count - 1].bytes.len, now);
}

static bool send_next_packet(struct xroce_qp *qp, struct xroce_cached_swqe *send,
			     struct xroce_batch *batch, u64 now)
{
	struct xroce_requester *req = &qp->req;
	bool needs_credit = xroce_qp_is_reliable(qp) && !req->resending;
	u32 packets, credit;
	int err;

	if (xroce_requester_too_early(qp, now) || (needs_credit && !has_credit(qp, send, now)))
		return false;
	packets = next_length(qp, send);
	credit = qp->share.credit;
	if (needs_credit)
		qp->share.credit -= min(packets, credit);
	req->stopwatch.ambiguous |= req->next != req->sent;

	err = xroce_send_has_response(send) ? ask_for_response(qp, send, packets, batch, now) :
					      send_data_packet(qp, send, batch, now);
	if (unlikely(err == -EAGAIN)) {
		qp->share.credit = credit;
		req->hold = XROCE_HOLD_PAGE;
		return false;
	}
	note_key_error(send, IB_WC_LOC_PROT_ERR, err);
	if (!err)
		xroce_requester_charge(qp, batch, now);
	if (req->next == send->end_psn)
		req->cursor++;
	if (xroce_psn_before(req->sent, req->next))
		req->sent = req->next;
	end_resend(qp);
	return true;
}

static bool send_some(struct xroce_qp *qp, struct xroce_batch *batch, u64 now)
{
	struct xroce_cached_swqe *send;
	int budget;

	for (budget = XROCE_BATCH; budget; budget--) {
		if (!xroce_batch_has_room(batch) || !xroce_qp_can_send(qp))
			return false;
		send = next_send(qp);
		if (!send)
			return false;
		if (send->status) {
			/* The WQEs before this one still complete as usual. */
			if (send == xroce_sq_oldest(&qp->sq))
				xroce_requester_fail(qp, send->status, send->reason);
			return false;
		}
		if (xroce_requester_must_wait(qp, send))
			return false;

		if (send->traits & XROCE_LOCAL)
			execute_locally(qp, send);
		else if (!send_next_packet(qp, send, batch, now))
			return false;
	}
	return true;
}

bool xroce_requester_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now)
{
	u32 responses = batch->count;
	bool more = !qp->retry.rnr_until && send_some(qp, batch, now);

	/* What has been sent must not fill the window, or time out, while the rest is held back. */
	if (unlikely(qp->req.hold) && batch->count > responses && xroce_qp_is_reliable(qp))
		xroce_batch_ask_for_ack(batch);
	return more;
}

void xroce_requester_sent(struct xroce_qp *qp, u32 refused)
{
	struct xroce_requester *req = &qp->req;

	if (refused) {
		seek(qp, req->next - refused);
		req->sent = req->next;
	}
	while (req->unacked != req->sent)
		xroce_requester_advance(qp, req->unacked +
					min(xroce_in_flight(req),
					    xroce_sq_oldest(&qp->sq)->end_psn - req->unacked));
}

void xroce_requester_resend(struct xroce_qp *qp, u32 count)
{
	struct xroce_requester *req = &qp->req;

	if (!req->resending)
		req->resume = req->next;
	req->resend_end = req->unacked + min(count, xroce_in_flight(req));
	if (xroce_psn_before(req->resume, req->resend_end))
		req->resume = req->resend_end;
	req->resending = true;
	seek(qp, req->unacked);
}

void xroce_requester_rewind(struct xroce_qp *qp, u32 psn)
{
	struct xroce_requester *req = &qp->req;

	if (psn - req->unacked > req->next - req->unacked)
		return;
	req->resending = false;
	xroce_macroflow_release(qp);
	if (psn != req->next)
		seek(qp, psn);
}

void xroce_requester_advance(struct xroce_qp *qp, u32 psn)
{
	struct xroce_requester *req = &qp->req;

	req->unacked = psn;
	if (req->num_reads && *read_end(req, 0) == (u16)psn) {
		req->first_read++;
		req->num_reads--;
	}
	/* A peer with another driver does not refuse what it is asked to. */
	if (unlikely(xroce_sq_oldest(&qp->sq)->refusal)) {
		xroce_requester_fail(qp, xroce_sq_oldest(&qp->sq)->refusal, XROCE_REASON_INJECTED);
		return;
	}
	if (psn == xroce_sq_oldest(&qp->sq)->end_psn) {
		xroce_qp_complete_send(qp, IB_WC_SUCCESS);
		complete_done(qp);
	}
	/* An answer to an earlier attempt can overtake a retry. */
	if (xroce_psn_before(req->next, psn))
		seek(qp, psn);
	end_resend(qp);
}

void xroce_requester_fail(struct xroce_qp *qp, enum ib_wc_status status, enum xroce_reason reason)
{
	static const enum xroce_cause causes[] = {
		[IB_WC_LOC_LEN_ERR]		= XROCE_CAUSE_SEND_LENGTH,
		[IB_WC_LOC_QP_OP_ERR]		= XROCE_CAUSE_SEND_INVALID,
		[IB_WC_LOC_PROT_ERR]		= XROCE_CAUSE_SEND_KEY,
		[IB_WC_MW_BIND_ERR]		= XROCE_CAUSE_BIND,
		[IB_WC_BAD_RESP_ERR]		= XROCE_CAUSE_BAD_RESPONSE,
		[IB_WC_REM_INV_REQ_ERR]		= XROCE_CAUSE_NAK_INVALID,
		[IB_WC_REM_ACCESS_ERR]		= XROCE_CAUSE_NAK_ACCESS,
		[IB_WC_REM_OP_ERR]		= XROCE_CAUSE_NAK_OPERATIONAL,
		[IB_WC_RETRY_EXC_ERR]		= XROCE_CAUSE_RETRIES,
		[IB_WC_RNR_RETRY_EXC_ERR]	= XROCE_CAUSE_RNR_RETRIES,
		[IB_WC_WR_FLUSH_ERR]		= XROCE_CAUSE_INJECTED,
		[IB_WC_FATAL_ERR]		= XROCE_CAUSE_INJECTED,
		[IB_WC_GENERAL_ERR]		= XROCE_CAUSE_INJECTED,
	};

	qp->req.error = status;
	xroce_responses_cancel(qp);
	if (status == IB_WC_FATAL_ERR)
		xroce_qp_fail(qp, IB_EVENT_QP_FATAL, causes[status], reason);
	else if (status == IB_WC_WR_FLUSH_ERR || xroce_qp_is_reliable(qp))
		xroce_qp_set_error(qp, IB_QPS_ERR, causes[status], reason);
	else
		xroce_qp_set_error(qp, IB_QPS_SQE, causes[status], reason);
}

bool xroce_requester_flush(struct xroce_qp *qp)
{
	int budget;

	for (budget = XROCE_BATCH; budget; budget--) {
		if (!xroce_sq_oldest(&qp->sq) && !xroce_sq_fetch(&qp->sq))
			return false;
		xroce_qp_complete_send(qp, qp->req.error ?: IB_WC_WR_FLUSH_ERR);
		qp->req.error = IB_WC_SUCCESS;
		/* A UC or UD QP can go from SQE back to RTS, and then resumes here. */
		qp->req.cursor = qp->sq.ring.index;
	}
	return true;
}
