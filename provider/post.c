// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Writes work requests into the rings, and calls the kernel only if it asked to be woken. */
#include <string.h>

#include "objects.h"

#define SEND_FLAGS (IBV_SEND_FENCE | IBV_SEND_SIGNALED | IBV_SEND_SOLICITED | IBV_SEND_INLINE)

_Static_assert(sizeof(struct ibv_sge) == sizeof(struct xroce_sge), "scatter entries differ");
_Static_assert(SEND_FLAGS == (XROCE_SEND_FENCE | XROCE_SEND_SIGNALED | XROCE_SEND_SOLICITED |
			      XROCE_SEND_INLINE), "send flags differ");

/* Says whether the entry at @index may be written. */
static int check_ring(const struct xroce_ring *ring, uint32_t index)
{
	uint32_t flags = xroce_acquire(&ring->header->flags);

	if (flags & XROCE_RING_DEAD)
		return EIO;
	if (!(flags & XROCE_RING_OPEN))
		return EINVAL;
	return index - xroce_acquire(&ring->header->consumer) < ring->entries ? 0 : ENOMEM;
}

static void wake_kernel(struct ibv_qp *qp, const struct xroce_ring *ring)
{
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	/* This fails only once the device has gone, which polling reports. */
	if (xroce_acquire(&ring->header->wake))
		xroce_doorbell(qp);
}

static int write_target(struct xroce_send_wqe *wqe, enum ibv_qp_type type,
			const struct ibv_send_wr *wr)
{
	if (type == IBV_QPT_XRC_SEND)
		wqe->srqn = wr->qp_type.xrc.remote_srqn;

	switch (wr->opcode) {
	case IBV_WR_SEND:
	case IBV_WR_SEND_WITH_IMM:
		if (type != IBV_QPT_UD)
			return 0;
		if (!wr->wr.ud.ah)
			return EINVAL;
		wqe->ud.ahn = ((struct xroce_ah *)wr->wr.ud.ah)->number;
		wqe->ud.qpn = wr->wr.ud.remote_qpn;
		wqe->ud.qkey = wr->wr.ud.remote_qkey;
		return 0;
	case IBV_WR_RDMA_WRITE:
	case IBV_WR_RDMA_WRITE_WITH_IMM:
	case IBV_WR_RDMA_READ:
		wqe->remote.addr = wr->wr.rdma.remote_addr;
		wqe->remote.rkey = wr->wr.rdma.rkey;
		break;
	case IBV_WR_ATOMIC_CMP_AND_SWP:
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		wqe->remote.addr = wr->wr.atomic.remote_addr;
		wqe->remote.rkey = wr->wr.atomic.rkey;
		wqe->remote.compare_add = wr->wr.atomic.compare_add;
		wqe->remote.swap = wr->wr.atomic.swap;
		break;
	default:
		return EINVAL;
	}
	return type == IBV_QPT_UD ? EINVAL : 0;
}

static int write_inline(struct xroce_send_wqe *wqe, uint32_t room, const struct ibv_send_wr *wr)
{
	if (wr->opcode > IBV_WR_SEND_WITH_IMM)
		return EINVAL;
	for (int i = 0; i < wr->num_sge; i++) {
		const struct ibv_sge *sge = &wr->sg_list[i];

		if (sge->length > room - wqe->count)
			return EINVAL;
		memcpy((char *)(wqe + 1) + wqe->count, (void *)(uintptr_t)sge->addr, sge->length);
		wqe->count += sge->length;
	}
	return 0;
}

static int write_send(const struct xroce_qp *qp, struct xroce_send_wqe *wqe,
		      const struct ibv_send_wr *wr)
{
	if (wr->send_flags & ~SEND_FLAGS || (uint32_t)wr->num_sge > qp->cap.max_send_sge)
		return EINVAL;

	*wqe = (struct xroce_send_wqe){
		.wr_id = wr->wr_id,
		.opcode = wr->opcode,
		.flags = wr->send_flags,
		.imm_data = wr->imm_data,
	};
	if (write_target(wqe, qp->verbs.qp.qp_type, wr))
		return EINVAL;
	if (wr->send_flags & IBV_SEND_INLINE)
		return write_inline(wqe, qp->cap.max_inline_data, wr);
	wqe->count = wr->num_sge;
	if (wr->num_sge)
		memcpy(wqe + 1, wr->sg_list, wr->num_sge * sizeof(*wr->sg_list));
	return 0;
}

static int post_send(struct ibv_qp *ibv, struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	struct xroce_qp *qp = (struct xroce_qp *)ibv;
	struct xroce_ring *ring = &qp->sq;
	uint32_t first, index;
	int err = 0;

	if (!ring->header) {
		*bad = wr;
		return EINVAL;
	}

	pthread_spin_lock(&ring->lock);
	first = ring->header->producer;
	for (index = first; wr; wr = wr->next, index++) {
		err = check_ring(ring, index) ?: write_send(qp, xroce_ring_entry(ring, index), wr);
		if (err) {
			*bad = wr;
			break;
		}
	}
	xroce_release(&ring->header->producer, index);
	pthread_spin_unlock(&ring->lock);

	if (index != first)
		wake_kernel(ibv, ring);
	return err;
}

static int post_recvs(struct xroce_ring *ring, uint32_t max_sge, struct ibv_recv_wr *wr,
		      struct ibv_recv_wr **bad)
{
	uint32_t index;
	int err = 0;

	pthread_spin_lock(&ring->lock);
	for (index = ring->header->producer; wr; wr = wr->next, index++) {
		struct xroce_recv_wqe *wqe = xroce_ring_entry(ring, index);

		err = (uint32_t)wr->num_sge > max_sge ? EINVAL : check_ring(ring, index);
		if (err) {
			*bad = wr;
			break;
		}
		*wqe = (struct xroce_recv_wqe){ .wr_id = wr->wr_id, .num_sge = wr->num_sge };
		if (wr->num_sge)
			memcpy(wqe + 1, wr->sg_list, wr->num_sge * sizeof(*wr->sg_list));
	}
	xroce_release(&ring->header->producer, index);
	pthread_spin_unlock(&ring->lock);
	return err;
}

static int post_recv(struct ibv_qp *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	struct xroce_qp *qp = (struct xroce_qp *)ibv;
	int err;

	if (!qp->rq.header) {
		*bad = wr;
		return EINVAL;
	}
	err = post_recvs(&qp->rq, qp->cap.max_recv_sge, wr, bad);
	/* The kernel asks for this in the error state, to flush what is posted. */
	wake_kernel(ibv, &qp->rq);
	return err;
}

static int post_srq_recv(struct ibv_srq *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	struct xroce_srq *srq = (struct xroce_srq *)ibv;

	return post_recvs(&srq->ring, srq->max_sge, wr, bad);
}

const struct verbs_context_ops xroce_post_ops = {
	.post_recv = post_recv,
	.post_send = post_send,
	.post_srq_recv = post_srq_recv,
};
