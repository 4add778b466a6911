// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The ibv_wr_*() calls, which build send WQEs piece by piece. */
#include "wqe.h"

/* Returns the WQE that was begun last, or NULL after an error. */
static struct xroce_send_wqe *current(struct xroce_qp *qp)
{
	if (!qp->build_error && qp->build_index == qp->sq.header->producer)
		qp->build_error = xroce_refuse("an ibv_wr_set_*() call came before any request");
	return qp->build_error ? NULL : xroce_ring_entry(&qp->sq, qp->build_index - 1);
}

static void begin(struct ibv_qp_ex *ex, struct ibv_send_wr wr)
{
	struct xroce_qp *qp = (struct xroce_qp *)ex;

	wr.wr_id = ex->wr_id;
	wr.send_flags = ex->wr_flags;
	qp->build_error = qp->build_error ?: xroce_check_ring(&qp->sq, qp->build_index) ?:
			  xroce_wqe_begin(qp, xroce_ring_entry(&qp->sq, qp->build_index++), &wr);
}

static void wr_cmp_swp(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t addr, uint64_t compare,
		       uint64_t swap)
{
	begin(ex, (struct ibv_send_wr){
		.opcode = IBV_WR_ATOMIC_CMP_AND_SWP, .wr.atomic = { addr, compare, swap, rkey },
	});
}

static void wr_fetch_add(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t addr, uint64_t add)
{
	begin(ex, (struct ibv_send_wr){
		.opcode = IBV_WR_ATOMIC_FETCH_AND_ADD, .wr.atomic = { addr, add, 0, rkey },
	});
}

static void wr_bind_mw(struct ibv_qp_ex *ex, struct ibv_mw *mw, uint32_t rkey,
		       const struct ibv_mw_bind_info *info)
{
	if (mw && mw->type != IBV_MW_TYPE_2)
		mw = NULL;
	begin(ex, (struct ibv_send_wr){ .opcode = IBV_WR_BIND_MW, .bind_mw = { mw, rkey, *info } });
}

static void wr_local_inv(struct ibv_qp_ex *ex, uint32_t rkey)
{
	begin(ex, (struct ibv_send_wr){ .opcode = IBV_WR_LOCAL_INV, .invalidate_rkey = rkey });
}

static void wr_read(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t addr)
{
	begin(ex, (struct ibv_send_wr){ .opcode = IBV_WR_RDMA_READ, .wr.rdma = { addr, rkey } });
}

static void wr_write(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t addr)
{
	begin(ex, (struct ibv_send_wr){ .opcode = IBV_WR_RDMA_WRITE, .wr.rdma = { addr, rkey } });
}

static void wr_write_imm(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t addr, __be32 imm)
{
	begin(ex, (struct ibv_send_wr){
		.opcode = IBV_WR_RDMA_WRITE_WITH_IMM, .imm_data = imm, .wr.rdma = { addr, rkey },
	});
}

static void wr_send(struct ibv_qp_ex *ex)
{
	begin(ex, (struct ibv_send_wr){ .opcode = IBV_WR_SEND });
}

static void wr_send_imm(struct ibv_qp_ex *ex, __be32 imm)
{
	begin(ex, (struct ibv_send_wr){ .opcode = IBV_WR_SEND_WITH_IMM, .imm_data = imm });
}

static void wr_send_inv(struct ibv_qp_ex *ex, uint32_t rkey)
{
	begin(ex, (struct ibv_send_wr){ .opcode = IBV_WR_SEND_WITH_INV, .invalidate_rkey = rkey });
}

static void set_ud_addr(struct ibv_qp_ex *ex, struct ibv_ah *ah, uint32_t qpn, uint32_t qkey)
{
	struct xroce_qp *qp = (struct xroce_qp *)ex;
	struct xroce_send_wqe *wqe = current(qp);

	if (wqe)
		qp->build_error = ex->qp_base.qp_type == IBV_QPT_UD ?
				  xroce_wqe_set_ud(wqe, ah, qpn, qkey) :
				  xroce_refuse("ibv_wr_set_ud_addr() is for UD only");
}

static void set_xrc_srqn(struct ibv_qp_ex *ex, uint32_t srqn)
{
	struct xroce_send_wqe *wqe = current((struct xroce_qp *)ex);

	if (wqe)
		wqe->srqn = srqn;
}

static void set_inline_list(struct ibv_qp_ex *ex, size_t count, const struct ibv_data_buf *list)
{
	struct xroce_qp *qp = (struct xroce_qp *)ex;
	struct xroce_send_wqe *wqe = current(qp);

	if (wqe)
		wqe->count = 0;
	for (size_t i = 0; i < count && !qp->build_error; i++)
		qp->build_error = xroce_wqe_add_inline(qp, wqe, list[i].addr, list[i].length);
}

static void set_inline(struct ibv_qp_ex *ex, void *addr, size_t length)
{
	set_inline_list(ex, 1, &(struct ibv_data_buf){ addr, length });
}

static void set_sge_list(struct ibv_qp_ex *ex, size_t count, const struct ibv_sge *list)
{
	struct xroce_qp *qp = (struct xroce_qp *)ex;
	struct xroce_send_wqe *wqe = current(qp);

	if (wqe)
		qp->build_error = xroce_wqe_set_sges(qp, wqe, list, count);
}

static void set_sge(struct ibv_qp_ex *ex, uint32_t lkey, uint64_t addr, uint32_t length)
{
	set_sge_list(ex, 1, &(struct ibv_sge){ addr, length, lkey });
}

static void wr_atomic_write(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t addr, const void *value)
{
	begin(ex, (struct ibv_send_wr){ .opcode = IBV_WR_ATOMIC_WRITE, .wr.rdma = { addr, rkey } });
	set_inline(ex, (void *)value, sizeof(uint64_t));
}

#if XROCE_HAS_FLUSH
static void wr_flush(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t addr, size_t length,
		     uint8_t type, uint8_t level)
{
	struct xroce_send_wqe *wqe;

	begin(ex, (struct ibv_send_wr){ .opcode = IBV_WR_FLUSH });
	wqe = current((struct xroce_qp *)ex);
	if (!wqe)
		return;
	wqe->flush.addr = addr;
	wqe->flush.rkey = rkey;
	wqe->flush.type = type;
	wqe->flush.level = level;
	/* A range that is too long must not wrap around, so that the kernel refuses it. */
	if (level != IBV_FLUSH_MR)
		wqe->flush.length = length < UINT32_MAX ? length : UINT32_MAX;
}
#endif

static void wr_start(struct ibv_qp_ex *ex)
{
	struct xroce_qp *qp = (struct xroce_qp *)ex;

	pthread_spin_lock(&qp->sq.lock);
	qp->build_index = qp->sq.header->producer;
	qp->build_error = 0;
}

static void wr_abort(struct ibv_qp_ex *ex)
{
	pthread_spin_unlock(&((struct xroce_qp *)ex)->sq.lock);
}

/* Posts all of the requests, or none. */
static int wr_complete(struct ibv_qp_ex *ex)
{
	struct xroce_qp *qp = (struct xroce_qp *)ex;
	int err = qp->build_error;

	if (err)
		wr_abort(ex);
	else
		xroce_ring_publish(&qp->sq, qp->build_index, &ex->qp_base);
	return err;
}

void xroce_add_builder(struct xroce_qp *qp)
{
	struct ibv_qp_ex *ex = &qp->verbs.qp_ex;

	qp->verbs.comp_mask |= VERBS_QP_EX;
	ex->wr_atomic_cmp_swp = wr_cmp_swp;
	ex->wr_atomic_fetch_add = wr_fetch_add;
	ex->wr_atomic_write = wr_atomic_write;
#if XROCE_HAS_FLUSH
	ex->wr_flush = wr_flush;
#endif
	ex->wr_bind_mw = wr_bind_mw;
	ex->wr_local_inv = wr_local_inv;
	ex->wr_rdma_read = wr_read;
	ex->wr_rdma_write = wr_write;
	ex->wr_rdma_write_imm = wr_write_imm;
	ex->wr_send = wr_send;
	ex->wr_send_imm = wr_send_imm;
	ex->wr_send_inv = wr_send_inv;
	ex->wr_set_ud_addr = set_ud_addr;
	ex->wr_set_xrc_srqn = set_xrc_srqn;
	ex->wr_set_inline_data = set_inline;
	ex->wr_set_inline_data_list = set_inline_list;
	ex->wr_set_sge = set_sge;
	ex->wr_set_sge_list = set_sge_list;
	ex->wr_start = wr_start;
	ex->wr_complete = wr_complete;
	ex->wr_abort = wr_abort;
}
