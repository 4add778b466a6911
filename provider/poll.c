// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads, cleans and arms completion queues, in both ways of polling. */
#include "objects.h"

/* The kernel's IB_WC_WITH_INVALIDATE. The library gives this bit another meaning. */
#define KERNEL_WITH_INV	0x4

void xroce_read_cqe(struct xroce_cq *cq, struct ibv_wc *wc, const struct xroce_cqe *cqe)
{
	uint32_t flags = cqe->wc.wc_flags;

	*wc = (struct ibv_wc){
		.wr_id = cqe->wc.wr_id,
		.status = cqe->wc.status,
		.opcode = cqe->wc.opcode,
		.vendor_err = cqe->wc.vendor_err,
		.byte_len = cqe->wc.byte_len,
		.imm_data = cqe->wc.ex.imm_data,
		.qp_num = cqe->wc.qp_num,
		.src_qp = cqe->wc.src_qp,
		.wc_flags = flags & KERNEL_WITH_INV ? flags ^ (KERNEL_WITH_INV | IBV_WC_WITH_INV) :
						      flags,
		.pkey_index = cqe->wc.pkey_index,
		.sl = cqe->wc.sl,
	};
	if (wc == &cq->current) {
		cq->monotonic = cqe->monotonic;
		cq->wallclock = cqe->wallclock;
	}
}

int xroce_cq_error(uint32_t ring_flags)
{
	if (ring_flags & XROCE_RING_DEAD)
		return -EIO;
	return ring_flags & XROCE_RING_OVERRUN ? -EOVERFLOW : 0;
}

static void retire(struct xroce_ring *queue, const struct xroce_cqe *cqe)
{
	__atomic_fetch_add(&queue->retired, cqe->places, __ATOMIC_RELEASE);
}

/* Takes CQEs under the ring's lock. Returns how many, or a negative errno. */
static int take(struct xroce_cq *cq, int count, struct ibv_wc *wc)
{
	struct xroce_ring *ring = &cq->ring;
	uint32_t flags = xroce_acquire(&ring->header->flags);
	uint32_t producer = xroce_acquire(&ring->header->producer);
	uint32_t consumer = ring->header->consumer;
	int polled = 0;

	while (polled < count && consumer != producer) {
		const struct xroce_cqe *cqe = xroce_ring_entry(ring, consumer++);

		xroce_read_cqe(cq, &wc[polled++], cqe);
		retire((struct xroce_ring *)(uintptr_t)cqe->queue, cqe);
	}
	if (polled)
		xroce_release(&ring->header->consumer, consumer);

	/* A CQ that has failed returns the CQEs that it has, and only then an error. */
	return polled || consumer != producer ? polled : xroce_cq_error(flags);
}

static int poll_cq(struct ibv_cq *ibv, int count, struct ibv_wc *wc)
{
	struct xroce_cq *cq = (struct xroce_cq *)ibv;
	int polled;

	pthread_spin_lock(&cq->ring.lock);
	polled = take(cq, count, wc);
	pthread_spin_unlock(&cq->ring.lock);
	return polled;
}

static void clean(struct xroce_ring *ring, struct xroce_ring *queue, const struct ibv_qp *qp,
		  bool keep_successes)
{
	uint32_t count, from, to;

	pthread_spin_lock(&ring->lock);
	/* The CQEs that stay are moved towards the producer's end, which the kernel owns. */
	to = xroce_acquire(&ring->header->producer);
	count = to - ring->header->consumer;
	for (from = to; count && count <= ring->entries; count--) {
		struct xroce_cqe *cqe = xroce_ring_entry(ring, --from);

		if (cqe->queue == (uintptr_t)queue && (!qp || cqe->wc.qp_num == qp->qp_num)) {
			retire(queue, cqe);
			cqe->places = 0;
			if (!keep_successes || cqe->wc.status)
				continue;
		}
		*(struct xroce_cqe *)xroce_ring_entry(ring, --to) = *cqe;
	}
	xroce_release(&ring->header->consumer, to);
	pthread_spin_unlock(&ring->lock);
}

void xroce_remove_completions(struct ibv_cq *cq, struct xroce_ring *queue, const struct ibv_qp *qp)
{
	if (cq)
		clean(&((struct xroce_cq *)cq)->ring, queue, qp, false);
}

void xroce_reset_queue(struct ibv_cq *cq, struct xroce_ring *queue)
{
	if (!queue->header)
		return;
	clean(&((struct xroce_cq *)cq)->ring, queue, NULL, true);
	xroce_release(&queue->retired, xroce_acquire(&queue->header->consumer));
}

static int arm(struct xroce_ring_header *header, bool solicited_only)
{
	uint32_t never = XROCE_WAKE_NEVER;

	/* Arming for solicited CQEs must not narrow an earlier arming for all CQEs. */
	if (solicited_only)
		__atomic_compare_exchange_n(&header->wake, &never, XROCE_WAKE_SOLICITED, false,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	else
		xroce_release(&header->wake, XROCE_WAKE_ALWAYS);
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	return xroce_acquire(&header->flags) & XROCE_RING_DEAD ? EIO : 0;
}

static int req_notify_cq(struct ibv_cq *ibv, int solicited_only)
{
	struct xroce_cq *cq = (struct xroce_cq *)ibv;
	int err;

	pthread_spin_lock(&cq->arm_lock);
	err = arm(cq->ring.header, solicited_only);
	pthread_spin_unlock(&cq->arm_lock);
	return err;
}

const struct verbs_context_ops xroce_poll_ops = {
	.poll_cq = poll_cq,
	.req_notify_cq = req_notify_cq,
};

static struct ibv_wc *current(struct ibv_cq_ex *ex)
{
	return &((struct xroce_cq *)ex)->current;
}

static int next_poll(struct ibv_cq_ex *ex)
{
	int polled = ibv_poll_cq(ibv_cq_ex_to_cq(ex), 1, current(ex));

	if (polled <= 0)
		return polled ? -polled : ENOENT;
	ex->status = current(ex)->status;
	ex->wr_id = current(ex)->wr_id;
	return 0;
}

static void end_poll(struct ibv_cq_ex *ex)
{
	pthread_spin_unlock(&((struct xroce_cq *)ex)->batch_lock);
}

static int start_poll(struct ibv_cq_ex *ex, struct ibv_poll_cq_attr *attr)
{
	int err;

	if (attr && attr->comp_mask)
		return EINVAL;
	pthread_spin_lock(&((struct xroce_cq *)ex)->batch_lock);
	err = next_poll(ex);
	if (err)
		end_poll(ex);
	return err;
}

static enum ibv_wc_opcode read_opcode(struct ibv_cq_ex *ex)
{
	return current(ex)->opcode;
}

static uint32_t read_vendor_err(struct ibv_cq_ex *ex)
{
	return current(ex)->vendor_err;
}

static uint32_t read_byte_len(struct ibv_cq_ex *ex)
{
	return current(ex)->byte_len;
}

static __be32 read_imm_data(struct ibv_cq_ex *ex)
{
	return current(ex)->imm_data;
}

static uint32_t read_qp_num(struct ibv_cq_ex *ex)
{
	return current(ex)->qp_num;
}

static uint32_t read_src_qp(struct ibv_cq_ex *ex)
{
	return current(ex)->src_qp;
}

static unsigned int read_wc_flags(struct ibv_cq_ex *ex)
{
	return current(ex)->wc_flags;
}

static uint32_t read_slid(struct ibv_cq_ex *ex)
{
	return current(ex)->slid;
}

static uint8_t read_sl(struct ibv_cq_ex *ex)
{
	return current(ex)->sl;
}

static uint8_t read_dlid_path_bits(struct ibv_cq_ex *ex)
{
	return current(ex)->dlid_path_bits;
}

static uint64_t read_completion_ts(struct ibv_cq_ex *ex)
{
	return ((struct xroce_cq *)ex)->monotonic;
}

static uint64_t read_completion_wallclock_ns(struct ibv_cq_ex *ex)
{
	return ((struct xroce_cq *)ex)->wallclock;
}

void xroce_add_readers(struct ibv_cq_ex *ex)
{
	ex->start_poll = start_poll;
	ex->next_poll = next_poll;
	ex->end_poll = end_poll;
	ex->read_opcode = read_opcode;
	ex->read_vendor_err = read_vendor_err;
	ex->read_byte_len = read_byte_len;
	ex->read_imm_data = read_imm_data;
	ex->read_qp_num = read_qp_num;
	ex->read_src_qp = read_src_qp;
	ex->read_wc_flags = read_wc_flags;
	ex->read_slid = read_slid;
	ex->read_sl = read_sl;
	ex->read_dlid_path_bits = read_dlid_path_bits;
	ex->read_completion_ts = read_completion_ts;
	ex->read_completion_wallclock_ns = read_completion_wallclock_ns;
}
