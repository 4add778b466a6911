// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/recv_target.h"

/* A peer that has a few more outstanding than it should can still have them repeated. */
#define MIN_SLOTS	16

struct xroce_reply_slots *xroce_reply_slots_alloc(u32 depth)
{
	u32 size = roundup_pow_of_two(clamp(depth, MIN_SLOTS, XROCE_MAX_RD_ATOMIC));
	struct xroce_reply_slots *slots;

	slots = kzalloc(struct_size(slots, slot, size), GFP_KERNEL_ACCOUNT);
	if (slots)
		slots->size = size;
	return slots;
}

/* The place of the reply that was added @age replies ago. */
static u32 place_of(const struct xroce_qp *qp, const struct xroce_reply_slots *slots, u32 age)
{
	return (qp->replies.count - age) & (slots->size - 1);
}

struct xroce_reply_slots *xroce_reply_grow(struct xroce_qp *qp, struct xroce_reply_slots *slots)
{
	struct xroce_reply_slots *old = qp->slots;
	u32 age;

	if (old && old->size >= slots->size)
		return slots;
	for (age = 1; old && age <= old->size; age++) {
		u32 from = place_of(qp, old, age), to = place_of(qp, slots, age);

		slots->slot[to] = old->slot[from];
		if (__test_and_clear_bit(from, qp->replies.pending))
			__set_bit(to, qp->replies.pending);
	}
	qp->slots = slots;
	return old;
}

static void set_pending(struct xroce_qp *qp, struct xroce_reply *reply, bool pending)
{
	__assign_bit(reply - qp->slots->slot, qp->replies.pending, pending);
}

static bool any_pending(const struct xroce_replies *replies)
{
	return !bitmap_empty(replies->pending, XROCE_MAX_RD_ATOMIC);
}

bool xroce_reply_has_room(const struct xroce_qp *qp)
{
	unsigned int i, unanswered = 0;

	/* A response that is only being repeated may have arrived long ago. */
	for_each_set_bit(i, qp->replies.pending, XROCE_MAX_RD_ATOMIC)
		unanswered += !qp->slots->slot[i].answered;
	/* rxe, mlx4 and mlx5 round the max_rd_atomic of their end up to a power of two. */
	return qp->max_dest_rd_atomic && unanswered < roundup_pow_of_two(qp->max_dest_rd_atomic);
}

void xroce_reply_add(struct xroce_qp *qp, const struct xroce_header *hdr, u64 original)
{
	struct xroce_reply *reply = &qp->slots->slot[place_of(qp, qp->slots, 0)];

	qp->replies.count++;
	*reply = (struct xroce_reply){
		.psn = hdr->psn,
		.packets = 1,
		.msn = qp->resp.msn + 1,
		.kind = hdr->traits & XROCE_ANSWERED,
		.original = original,
		.srq = qp->resp.srq,
		.asked_psn = hdr->psn,
	};
	if (reply->kind == XROCE_READ) {
		reply->source = qp->resp.remote;
		reply->packets = xroce_qp_packets(qp, reply->source.length);
	}
	set_pending(qp, reply, true);
}

void xroce_reply_accepted(struct xroce_qp *qp, bool ackreq)
{
	qp->replies.nak = 0;
	qp->replies.ack_pending |= ackreq;
}

static void repeat_ack(struct xroce_qp *qp)
{
	/* A NAK that is waiting acknowledges as much. */
	if (!qp->replies.ack_pending)
		xroce_reply_accepted(qp, true);
}

void xroce_reply_nak(struct xroce_qp *qp, u8 syndrome)
{
	qp->resp.nak_sent = true;
	qp->replies.nak = syndrome;
	qp->replies.ack_pending = true;
}

static struct xroce_reply *find_reply(struct xroce_qp *qp, u32 psn)
{
	u32 age;

	/* Newest first, since the PSNs of an old one may have come round again. */
	for (age = 1; qp->slots && age <= qp->slots->size; age++) {
		struct xroce_reply *reply = &qp->slots->slot[place_of(qp, qp->slots, age)];

		if (((psn - reply->psn) & XROCE_24_BITS) < reply->packets)
			return reply;
	}
	return NULL;
}

void xroce_reply_repeat(struct xroce_qp *qp, const struct xroce_header *hdr)
{
	struct xroce_reply *reply;

	if (hdr->traits & XROCE_PAYLOAD) {
		if (hdr->ackreq)
			repeat_ack(qp);
		return;
	}

	reply = find_reply(qp, hdr->psn);
	if (!reply || !(reply->kind & hdr->traits))
		return;
	if (reply->kind == XROCE_READ) {
		u32 skipped = (hdr->psn - reply->psn) & XROCE_24_BITS;

		if (!(qp->access & IB_ACCESS_REMOTE_READ) ||
		    xroce_qp_packets(qp, hdr->dma_len) > reply->packets - skipped)
			return;
		reply->source = (struct xroce_sge){ hdr->va, hdr->dma_len, hdr->rkey };
	}
	reply->asked_psn = hdr->psn;
	reply->done = 0;
	set_pending(qp, reply, true);
}

void xroce_reply_cancel(struct xroce_qp *qp)
{
	qp->replies.cancelled = true;
	/* An ACK may not pass them. On its own it stays: what it covers has happened. */
	if (any_pending(&qp->replies))
		qp->replies.ack_pending = false;
	bitmap_zero(qp->replies.pending, XROCE_MAX_RD_ATOMIC);
}

static void response_header(const struct xroce_qp *qp, struct xroce_header *hdr, u8 operation,
			    u32 psn, u32 msn)
{
	xroce_qp_header(qp, hdr, operation, psn);
	hdr->syndrome = XROCE_ACK_NO_CREDITS;
	hdr->msn = msn;
}

static int send_read_response(struct xroce_qp *qp, struct xroce_reply *reply, bool last,
			      struct xroce_batch *batch)
{
	u32 traits = XROCE_READ_RESPONSE | (reply->done ? 0 : XROCE_FIRST) |
		     (last ? XROCE_LAST : 0);
	u32 offset = reply->done * qp->mtu;
	struct xroce_recv_target target;
	struct xroce_header hdr;
	struct xroce_sgl sgl;
	int err;

	if (!xroce_recv_target_get(qp, &reply->srq, &target))
		return -EACCES;
	sgl = xroce_remote_sgl(qp, target.pd, &reply->source, IB_ACCESS_REMOTE_READ);
	response_header(qp, &hdr, xroce_data_operation(traits), reply->asked_psn + reply->done,
			reply->msn);
	hdr.payload_len = min(reply->source.length - offset, qp->mtu);

	/* A loan would let the peer read what is written here after the key has gone. */
	err = xroce_batch_add_copy(batch, &hdr, &sgl, offset);
	xroce_recv_target_put(qp, &target);
	return err;
}

/* The region or the SRQ has gone since the read was accepted. */
static void lose_source(struct xroce_qp *qp, struct xroce_reply *reply)
{
	/* A stray duplicate of a read that ended long ago must not harm the connection. */
	if (reply->answered) {
		set_pending(qp, reply, false);
		return;
	}
	bitmap_zero(qp->replies.pending, XROCE_MAX_RD_ATOMIC);
	qp->resp.psn = reply->asked_psn + reply->done;
	xroce_reply_nak(qp, XROCE_NAK_ACCESS);
	xroce_qp_fail(qp, IB_EVENT_QP_ACCESS_ERR, XROCE_CAUSE_REQUEST_KEY);
}

static void send_response(struct xroce_qp *qp, struct xroce_reply *reply, struct xroce_batch *batch)
{
	bool last = reply->kind != XROCE_READ ||
		    reply->done + 1 == xroce_qp_packets(qp, reply->source.length);
	struct xroce_header hdr;

	if (reply->kind != XROCE_READ) {
		u8 operation = reply->kind == XROCE_ATOMIC ? IB_OPCODE_ATOMIC_ACKNOWLEDGE :
							     IB_OPCODE_RDMA_READ_RESPONSE_ONLY;

		response_header(qp, &hdr, operation, reply->psn, reply->msn);
		hdr.original = reply->original;
		xroce_batch_add(batch, &hdr, NULL);
	} else if (send_read_response(qp, reply, last, batch)) {
		lose_source(qp, reply);
		return;
	}
	reply->done++;
	reply->answered |= last;
	set_pending(qp, reply, !last);
}

void xroce_reply_poll(struct xroce_qp *qp, struct xroce_batch *batch)
{
	struct xroce_replies *replies = &qp->replies;
	struct xroce_header hdr;

	while (any_pending(replies) && xroce_batch_has_room(batch)) {
		u32 oldest = find_next_bit_wrap(replies->pending, qp->slots->size,
						place_of(qp, qp->slots, 0));

		send_response(qp, &qp->slots->slot[oldest], batch);
	}
	if (!replies->ack_pending || !xroce_batch_has_room(batch))
		return;

	/* An ACK names the last packet that was accepted, a NAK the first that was not. */
	response_header(qp, &hdr, IB_OPCODE_ACKNOWLEDGE, qp->resp.psn - !replies->nak,
			qp->resp.msn);
	hdr.syndrome = replies->nak ?: XROCE_ACK_NO_CREDITS;
	xroce_batch_add(batch, &hdr, NULL);
	replies->ack_pending = false;
}

void xroce_reply_refused(struct xroce_qp *qp, const struct xroce_tx_desc *desc)
{
	struct xroce_reply *reply;
	s32 place;

	/* In the error state too: only the NAK tells the peer what was wrong. */
	if ((desc->opcode & XROCE_OPERATION_MASK) == IB_OPCODE_ACKNOWLEDGE) {
		qp->replies.ack_pending = true;
		return;
	}

	reply = qp->replies.cancelled ? NULL : find_reply(qp, desc->psn);
	place = reply ? xroce_psn_diff(desc->psn, reply->asked_psn) : -1;
	if (place >= 0 && place < reply->done) {
		reply->done = place;
		set_pending(qp, reply, true);
	}
}
