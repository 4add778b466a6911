// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <sys/param.h>

#include "wqe.h"

#define SEND_FLAGS (IBV_SEND_FENCE | IBV_SEND_SIGNALED | IBV_SEND_SOLICITED | IBV_SEND_INLINE)

_Static_assert(sizeof(struct ibv_sge) == sizeof(struct xroce_sge), "scatter entries differ");
_Static_assert(SEND_FLAGS == (XROCE_SEND_FENCE | XROCE_SEND_SIGNALED | XROCE_SEND_SOLICITED |
			      XROCE_SEND_INLINE), "send flags differ");
_Static_assert(IBV_QP_EX_WITH_SEND_WITH_INV == 1 << IBV_WR_SEND_WITH_INV, "bits are not opcodes");

#define SENDS		(IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM)
#define WRITES		(IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM)
#define ATOMICS		(IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD)
#define LOCAL		(IBV_QP_EX_WITH_BIND_MW | IBV_QP_EX_WITH_LOCAL_INV)
#define WITH_PAYLOAD	(SENDS | WRITES | IBV_QP_EX_WITH_SEND_WITH_INV | \
			 IBV_QP_EX_WITH_ATOMIC_WRITE)
#if XROCE_HAS_FLUSH
#define FLUSH		IBV_QP_EX_WITH_FLUSH
#else
#define FLUSH		0
#endif

static uint64_t operations_of(enum ibv_qp_type type)
{
	switch (type) {
	case IBV_QPT_RC:
	case IBV_QPT_XRC_SEND:
		return WITH_PAYLOAD | LOCAL | FLUSH | IBV_QP_EX_WITH_RDMA_READ | ATOMICS;
	case IBV_QPT_UC:
		return SENDS | WRITES | LOCAL;
	case IBV_QPT_UD:
		return SENDS;
	default:
		return 0;
	}
}

uint64_t xroce_send_operations(struct ibv_context *context, enum ibv_qp_type type)
{
	const struct xroce_profile *profile = xroce_profile(context);

	return operations_of(type) & ~((profile->atomic_cap ? 0 : ATOMICS) |
				       (profile->atomic_write ? IBV_QP_EX_WITH_ATOMIC_WRITE : 0) |
				       (profile->flush ? FLUSH : 0));
}

/* An operation's bit number is its opcode, except for the last two operations. */
static bool is_among(unsigned int opcode, uint64_t operations)
{
	if (opcode == IBV_WR_ATOMIC_WRITE)
		return operations & IBV_QP_EX_WITH_ATOMIC_WRITE;
	if (opcode == XROCE_WR_FLUSH)
		return operations & FLUSH;
	return opcode <= IBV_WR_SEND_WITH_INV && operations >> opcode & 1;
}

int xroce_check_ring(const struct xroce_ring *ring, uint32_t index)
{
	uint32_t flags = xroce_acquire(&ring->header->flags);

	if (flags & XROCE_RING_DEAD)
		return EIO;
	if (!(flags & XROCE_RING_OPEN))
		return xroce_refuse("a QP takes receives only from INIT on, and sends from RTS on");
	return index - xroce_acquire(&ring->retired) < ring->depth ? 0 : ENOMEM;
}

static int write_bind(struct xroce_send_wqe *wqe, const struct ibv_send_wr *wr)
{
	const struct ibv_mw_bind_info *info = &wr->bind_mw.bind_info;

	if (!wr->bind_mw.mw)
		return xroce_refuse("the bind names no window of the right type");
	if (info->length && !info->mr)
		return xroce_refuse("bind_info.mr is NULL");
	wqe->bind = (struct xroce_bind){
		.addr = info->addr,
		.length = info->length,
		.window_key = wr->bind_mw.mw->rkey,
		.mr_key = info->mr ? info->mr->lkey : 0,
		.access = info->mw_access_flags,
		.tag = wr->bind_mw.rkey,
	};
	return 0;
}

static int refuse_opcode(const struct ibv_qp *qp, unsigned int opcode)
{
	if (!is_among(opcode, operations_of(qp->qp_type)))
		return xroce_refuse("this type of QP does not have opcode %u", opcode);
	return xroce_refuse("%s has no %s", xroce_profile(qp->context)->name,
			    opcode == IBV_WR_ATOMIC_WRITE ? "atomic_write" :
			    opcode == XROCE_WR_FLUSH ? "flush" : "atomics: its atomic_cap is none");
}

int xroce_long_send(const struct xroce_qp *qp, int err)
{
	return err ? xroce_profile(qp->verbs.qp.context)->errno_long_send : 0;
}

int xroce_wqe_begin(const struct xroce_qp *qp, struct xroce_send_wqe *wqe,
		    const struct ibv_send_wr *wr)
{
	if (wr->send_flags & ~SEND_FLAGS)
		return xroce_refuse("send_flags has the unsupported bits %#x",
				    wr->send_flags & ~SEND_FLAGS);
	if (!is_among(wr->opcode, qp->operations))
		return refuse_opcode(&qp->verbs.qp, wr->opcode);

	*wqe = (struct xroce_send_wqe){
		.wr_id = wr->wr_id,
		.opcode = wr->opcode,
		.flags = wr->send_flags & ~IBV_SEND_INLINE,
		.imm_data = wr->imm_data,
	};
	switch (wr->opcode) {
	case IBV_WR_RDMA_WRITE:
	case IBV_WR_RDMA_WRITE_WITH_IMM:
	case IBV_WR_RDMA_READ:
	case IBV_WR_ATOMIC_WRITE:
		wqe->remote.addr = wr->wr.rdma.remote_addr;
		wqe->remote.rkey = wr->wr.rdma.rkey;
		return 0;
	case IBV_WR_ATOMIC_CMP_AND_SWP:
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		wqe->remote.addr = wr->wr.atomic.remote_addr;
		wqe->remote.rkey = wr->wr.atomic.rkey;
		wqe->remote.compare_add = wr->wr.atomic.compare_add;
		wqe->remote.swap = wr->wr.atomic.swap;
		return 0;
	case IBV_WR_BIND_MW:
		return write_bind(wqe, wr);
	default:
		return 0;
	}
}

int xroce_wqe_set_ud(struct xroce_send_wqe *wqe, struct ibv_ah *ah, uint32_t qpn, uint32_t qkey)
{
	if (!ah)
		return xroce_refuse("the datagram's address handle is NULL");
	wqe->ud.ahn = ((struct xroce_ah *)ah)->number;
	wqe->ud.qpn = qpn;
	wqe->ud.qkey = qkey;
	return 0;
}

int xroce_wqe_set_sges(const struct xroce_qp *qp, struct xroce_send_wqe *wqe,
		       const struct ibv_sge *sges, size_t count)
{
	int err = xroce_check_sge_count(count, qp->cap.max_send_sge, "max_send_sge");

	if (!err && count > 1 && wqe->opcode == IBV_WR_RDMA_READ)
		err = xroce_check_sge_count(count, xroce_profile(qp->verbs.qp.context)->max_sge_rd,
					    "max_sge_rd");
	if (err)
		return xroce_long_send(qp, err);
	if (wqe->flags & XROCE_SEND_INLINE)
		return xroce_refuse("the request has both inline data and scatter entries");
	wqe->count = count;
	if (count)
		memcpy(wqe + 1, sges, count * sizeof(*sges));
	return 0;
}

int xroce_wqe_add_inline(const struct xroce_qp *qp, struct xroce_send_wqe *wqe, const void *data,
			 size_t length)
{
	/* An atomic write's operand is inline here, but not to the program. */
	uint32_t room = wqe->opcode == IBV_WR_ATOMIC_WRITE ? MAX(qp->cap.max_inline_data, 8) :
							     qp->cap.max_inline_data;

	if (!is_among(wqe->opcode, WITH_PAYLOAD))
		return xroce_refuse("only sends and writes can be inline");
	if (length > room - wqe->count) {
		int err = xroce_refuse("%zu bytes are inline, but max_inline_data is %u",
				       wqe->count + length, room);

		return xroce_long_send(qp, err);
	}
	wqe->flags |= XROCE_SEND_INLINE;
	if (length)
		memcpy((char *)(wqe + 1) + wqe->count, data, length);
	wqe->count += length;
	return 0;
}
