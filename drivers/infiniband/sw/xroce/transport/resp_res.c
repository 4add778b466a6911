// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/recv_target.h"

/* With this many, a peer that slightly exceeds its read depth can still retry its requests. */
#define MIN_SLOTS	16

struct xroce_resp_res_table *xroce_resp_res_alloc(u32 depth)
{
	u32 size = roundup_pow_of_two(clamp(depth, MIN_SLOTS, XROCE_RD_ATOMIC_CEILING));
	struct xroce_resp_res_table *table;

	table = kzalloc(struct_size(table, slot, size), GFP_KERNEL_ACCOUNT);
	if (table)
		table->size = size;
	return table;
}

/* Returns the index in @table of the resource that was added @age resources ago. */
static u32 index_of(const struct xroce_qp *qp, const struct xroce_resp_res_table *table, u32 age)
{
	return (qp->responses.count - age) & (table->size - 1);
}

struct xroce_resp_res_table *xroce_resp_res_grow(struct xroce_qp *qp,
						 struct xroce_resp_res_table *table)
{
	struct xroce_resp_res_table *old = qp->resp_res;
	u32 age;

	if (old && old->size >= table->size)
		return table;
	for (age = 1; old && age <= old->size; age++) {
		u32 from = index_of(qp, old, age), to = index_of(qp, table, age);

		table->slot[to] = old->slot[from];
		if (__test_and_clear_bit(from, qp->responses.pending))
			__set_bit(to, qp->responses.pending);
	}
	qp->resp_res = table;
	return old;
}

static void set_pending(struct xroce_qp *qp, struct xroce_resp_res *res, bool pending)
{
	__assign_bit(res - qp->resp_res->slot, qp->responses.pending, pending);
}

bool xroce_read_is_postponed(const struct xroce_qp *qp, u32 psn)
{
	u32 i;

	for (i = 0; qp->resp_res && i < qp->resp_res->size; i++) {
		const struct xroce_resp_res *res = &qp->resp_res->slot[i];

		if (res->postponed && !res->answered && xroce_psn_diff(res->psn, psn) < 0)
			return true;
	}
	return false;
}

bool xroce_resp_res_available(const struct xroce_qp *qp)
{
	unsigned int i, unanswered = 0;

	/* A response that is only being repeated does not count: it may have arrived long ago. */
	for_each_set_bit(i, qp->responses.pending, XROCE_RD_ATOMIC_CEILING)
		unanswered += !qp->resp_res->slot[i].answered;
	/* rxe, mlx4 and mlx5 round the max_rd_atomic of their end up to a power of two. */
	return qp->max_dest_rd_atomic && unanswered < roundup_pow_of_two(qp->max_dest_rd_atomic);
}

void xroce_resp_res_add(struct xroce_qp *qp, const struct xroce_header *hdr, u64 original)
{
	struct xroce_resp_res *res = &qp->resp_res->slot[index_of(qp, qp->resp_res, 0)];

	qp->responses.count++;
	*res = (struct xroce_resp_res){
		.psn = hdr->psn,
		.packets = 1,
		.msn = qp->resp.msn + 1,
		.kind = hdr->traits & XROCE_ANSWERED,
		.original = original,
		.srq = qp->resp.srq,
		.asked_psn = hdr->psn,
	};
	if (res->kind == XROCE_READ) {
		res->source = qp->resp.remote;
		res->packets = xroce_qp_packets(qp, res->source.length);
	}
	set_pending(qp, res, true);
}

void xroce_queue_ack(struct xroce_qp *qp, bool ackreq)
{
	qp->responses.nak = 0;
	qp->responses.ack_pending |= ackreq;
}

static void repeat_ack(struct xroce_qp *qp)
{
	/* A NAK that is waiting to be sent acknowledges the same packets, so it stays. */
	if (!qp->responses.ack_pending)
		xroce_queue_ack(qp, true);
}

void xroce_queue_nak(struct xroce_qp *qp, u8 syndrome, enum xroce_reason reason)
{
	qp->resp.nak_sent = true;
	qp->responses.nak = syndrome;
	qp->responses.nak_reason = reason;
	qp->responses.ack_pending = true;
}

static struct xroce_resp_res *find_res(struct xroce_qp *qp, u32 psn)
{
	u32 age;

	/* Search the newest first, since the PSNs of an old resource may have wrapped around. */
	for (age = 1; qp->resp_res && age <= qp->resp_res->size; age++) {
		struct xroce_resp_res *res = &qp->resp_res->slot[index_of(qp, qp->resp_res, age)];

		if (((psn - res->psn) & XROCE_24_BITS) < res->packets)
			return res;
	}
	return NULL;
}

void xroce_answer_duplicate(struct xroce_qp *qp, const struct xroce_header *hdr)
{
	struct xroce_resp_res *res;

	if (hdr->traits & XROCE_PAYLOAD) {
		if (hdr->ackreq)
			repeat_ack(qp);
		return;
	}

	res = find_res(qp, hdr->psn);
	if (!res || !(res->kind & hdr->traits))
		return;
	if (res->kind == XROCE_READ) {
		u32 skipped = (hdr->psn - res->psn) & XROCE_24_BITS;

		if (!(qp->access & IB_ACCESS_REMOTE_READ) ||
		    xroce_qp_packets(qp, hdr->dma_len) > res->packets - skipped)
			return;
		res->source = (struct xroce_sge){ hdr->va, hdr->dma_len, hdr->rkey };
	}
	res->asked_psn = hdr->psn;
	res->done = 0;
	set_pending(qp, res, true);
}

void xroce_responses_cancel(struct xroce_qp *qp)
{
	qp->responses.cancelled = true;
	/*
	 * An ACK must not overtake the dropped responses. Without any, it stays, and is still true.
	 */
	if (xroce_responses_pending(&qp->responses))
		qp->responses.ack_pending = false;
	bitmap_zero(qp->responses.pending, XROCE_RD_ATOMIC_CEILING);
}

static void response_header(const struct xroce_qp *qp, struct xroce_header *hdr, u8 operation,
			    u32 psn, u32 msn)
{
	xroce_qp_header(qp, hdr, operation, psn);
	hdr->syndrome = XROCE_ACK_NO_CREDITS;
	hdr->msn = msn;
}

static int send_read_response(struct xroce_qp *qp, struct xroce_resp_res *res, bool last,
			      struct xroce_batch *batch)
{
	u32 traits = XROCE_READ_RESPONSE | (res->done ? 0 : XROCE_FIRST) |
		     (last ? XROCE_LAST : 0);
	u32 offset = res->done * qp->mtu;
	struct xroce_recv_target target;
	struct xroce_header hdr;
	struct xroce_sgl sgl;
	int err;

	if (!xroce_recv_target_get(qp, &res->srq, &target))
		return -ENXIO;
	sgl = xroce_remote_sgl(qp, target.pd, &res->source, IB_ACCESS_REMOTE_READ);
	response_header(qp, &hdr, xroce_data_operation(traits), res->asked_psn + res->done,
			res->msn);
	hdr.payload_len = min(res->source.length - offset, qp->mtu);

	/*
	 * Always copy: with zero-copy, the peer could read what is written after the key has gone.
	 */
	err = xroce_batch_add_copy(batch, &hdr, &sgl, offset);
	xroce_recv_target_put(qp, &target);
	return err;
}

/* Handles a read whose MR, page or SRQ has gone since the read was accepted. */
static void lose_source(struct xroce_qp *qp, struct xroce_resp_res *res, int err)
{
	enum xroce_reason reason = err == -ENXIO ? XROCE_REASON_UNKNOWN_SRQ : xroce_key_reason(err);

	/* A stray duplicate of a read that ended long ago must not harm the connection. */
	if (res->answered || xroce_read_is_postponed(qp, res->psn)) {
		set_pending(qp, res, false);
		return;
	}
	bitmap_zero(qp->responses.pending, XROCE_RD_ATOMIC_CEILING);
	qp->resp.psn = res->asked_psn + res->done;
	xroce_queue_nak(qp, XROCE_NAK_ACCESS, reason);
	xroce_qp_fail(qp, IB_EVENT_QP_ACCESS_ERR, XROCE_CAUSE_REQUEST_KEY, reason);
}

/* The requester will ask again, from the response that could not be made. */
static void postpone_read(struct xroce_qp *qp, struct xroce_resp_res *res,
			  struct xroce_batch *batch)
{
	struct xroce_header hdr;

	response_header(qp, &hdr, IB_OPCODE_ACKNOWLEDGE, res->asked_psn + res->done, res->msn - 1);
	hdr.syndrome = XROCE_KIND_RNR | qp->min_rnr_timer;
	hdr.reason = XROCE_REASON_PAGE_FAULT;
	xroce_batch_add(batch, &hdr, NULL);
	res->postponed = true;
	set_pending(qp, res, false);
}

static void send_response(struct xroce_qp *qp, struct xroce_resp_res *res,
			  struct xroce_batch *batch)
{
	bool last = res->kind != XROCE_READ ||
		    res->done + 1 == xroce_qp_packets(qp, res->source.length);
	struct xroce_header hdr;
	int err = 0;

	if (res->kind != XROCE_READ) {
		u8 operation = res->kind == XROCE_ATOMIC ? IB_OPCODE_ATOMIC_ACKNOWLEDGE :
							     IB_OPCODE_RDMA_READ_RESPONSE_ONLY;

		response_header(qp, &hdr, operation, res->psn, res->msn);
		hdr.original = res->original;
		xroce_batch_add(batch, &hdr, NULL);
	} else {
		err = send_read_response(qp, res, last, batch);
	}
	if (err == -EAGAIN)
		return postpone_read(qp, res, batch);
	if (err)
		return lose_source(qp, res, err);
	res->done++;
	res->answered |= last && !xroce_psn_diff(res->asked_psn + res->done,
						 res->psn + res->packets);
	set_pending(qp, res, !last);
}

void xroce_responses_poll(struct xroce_qp *qp, struct xroce_batch *batch)
{
	struct xroce_responses *responses = &qp->responses;
	struct xroce_header hdr;

	while (xroce_responses_pending(responses) && xroce_batch_has_room(batch)) {
		u32 oldest = find_next_bit_wrap(responses->pending, qp->resp_res->size,
						index_of(qp, qp->resp_res, 0));

		send_response(qp, &qp->resp_res->slot[oldest], batch);
	}
	if (!responses->ack_pending || !xroce_batch_has_room(batch))
		return;

	/* An ACK names the last packet that was accepted, a NAK the first that was not. */
	response_header(qp, &hdr, IB_OPCODE_ACKNOWLEDGE, qp->resp.psn - !responses->nak,
			qp->resp.msn);
	hdr.syndrome = responses->nak ?: XROCE_ACK_NO_CREDITS;
	hdr.reason = responses->nak ? responses->nak_reason : 0;
	xroce_batch_add(batch, &hdr, NULL);
	responses->ack_pending = false;
}

void xroce_response_refused(struct xroce_qp *qp, const struct xroce_tx_desc *desc)
{
	struct xroce_resp_res *res;
	s32 packet;

	/* This holds in ERR too, since only the NAK tells the peer what was wrong. */
	if ((desc->opcode & XROCE_OPERATION_MASK) == IB_OPCODE_ACKNOWLEDGE) {
		qp->responses.ack_pending = true;
		return;
	}

	res = qp->responses.cancelled ? NULL : find_res(qp, desc->psn);
	packet = res ? xroce_psn_diff(desc->psn, res->asked_psn) : -1;
	if (packet >= 0 && packet < res->done) {
		res->done = packet;
		set_pending(qp, res, true);
	}
}
