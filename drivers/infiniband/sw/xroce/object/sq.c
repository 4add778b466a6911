// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/sched/mm.h>

#include "object/rounding.h"
#include "object/sgl.h"
#include "object/sq.h"

#define GROWTH		4
#define TRIM_DELAY	(10 * NSEC_PER_SEC)

#define SEND_FLAGS \
	(XROCE_SEND_FENCE | XROCE_SEND_SIGNALED | XROCE_SEND_SOLICITED | XROCE_SEND_INLINE)

static_assert(SEND_FLAGS ==
	      (IB_SEND_FENCE | IB_SEND_SIGNALED | IB_SEND_SOLICITED | IB_SEND_INLINE));

static const struct send_kind {
	u32 traits;
	enum ib_wc_opcode completion;
} kinds[] = {
	[IB_WR_SEND]			= { XROCE_SEND, IB_WC_SEND },
	[IB_WR_SEND_WITH_IMM]		= { XROCE_SEND | XROCE_IMMDT, IB_WC_SEND },
	[IB_WR_RDMA_WRITE]		= { XROCE_WRITE, IB_WC_RDMA_WRITE },
	[IB_WR_RDMA_WRITE_WITH_IMM]	= { XROCE_WRITE | XROCE_IMMDT, IB_WC_RDMA_WRITE },
	[IB_WR_RDMA_READ]		= { XROCE_READ, IB_WC_RDMA_READ },
	[IB_WR_ATOMIC_CMP_AND_SWP]	= { XROCE_ATOMIC, IB_WC_COMP_SWAP },
	[IB_WR_ATOMIC_FETCH_AND_ADD]	= { XROCE_ATOMIC, IB_WC_FETCH_ADD },
	[IB_WR_SEND_WITH_INV]		= { XROCE_SEND | XROCE_IETH, IB_WC_SEND },
	[IB_WR_LOCAL_INV]		= { XROCE_LOCAL, IB_WC_LOCAL_INV },
	[IB_WR_BIND_MW]			= { XROCE_LOCAL, IB_WC_BIND_MW },
	[IB_WR_FLUSH]			= { XROCE_FLUSH, IB_WC_FLUSH },
	[IB_WR_ATOMIC_WRITE]		= { XROCE_ATOMIC_WRITE, IB_WC_ATOMIC_WRITE },
	[IB_WR_REG_MR]			= { XROCE_LOCAL | XROCE_KERNEL, IB_WC_REG_MR },
};

static struct send_kind kind_of(u32 opcode)
{
	return opcode < ARRAY_SIZE(kinds) ? kinds[opcode] : (struct send_kind){ 0, IB_WC_SEND };
}

static u32 allowed_traits(enum ib_qp_type type)
{
	switch (type) {
	case IB_QPT_RC:
	case IB_QPT_XRC_INI:
		return XROCE_REQUEST | XROCE_IMMDT | XROCE_IETH | XROCE_LOCAL;
	case IB_QPT_UC:
		return XROCE_SEND | XROCE_WRITE | XROCE_IMMDT | XROCE_LOCAL;
	default:
		return XROCE_SEND | XROCE_IMMDT;
	}
}

int xroce_sq_init(struct xroce_sq *sq, const struct xroce_profile *profile,
		  const struct ib_qp_init_attr *attr, struct mem_cgroup *memcg)
{
	struct ib_qp_cap cap = attr->cap;
	u32 room;
	int err;

	err = xroce_round_sq(profile, attr->qp_type, &cap);
	if (err)
		return err;

	room = max_t(u32, cap.max_send_sge * sizeof(struct xroce_sge), cap.max_inline_data);
	room = ALIGN(room, 64);
	sq->max_sge = cap.max_send_sge;
	sq->max_read_sge = min_t(u32, sq->max_sge, profile->max_sge_rd);
	sq->max_inline = cap.max_inline_data;
	sq->max_msg_sz = profile->max_msg_sz;
	sq->traits = allowed_traits(attr->qp_type) & ~xroce_missing_traits(profile);
	sq->signal_all = attr->sq_sig_type == IB_SIGNAL_ALL_WR;
	sq->cq = to_xroce_cq(attr->send_cq);

	err = xroce_ring_init(&sq->ring, cap.max_send_wr, sizeof(struct xroce_send_wqe) + room);
	if (err)
		return err;
	sq->memcg = memcg;
	sq->idle_cache = kmalloc(xroce_sq_cached_size(sq), GFP_KERNEL_ACCOUNT);
	sq->cache = sq->idle_cache;
	sq->cache_size = 1;
	return sq->cache ? 0 : -ENOMEM;
}

static void use_cache(struct xroce_sq *sq, void *cache, u32 count)
{
	if (sq->cache != sq->idle_cache)
		kfree(sq->cache);
	sq->cache = cache;
	sq->cache_size = count;
	sq->trim_at = 0;
}

void xroce_sq_cleanup(struct xroce_sq *sq)
{
	use_cache(sq, NULL, 0);
	kfree(sq->idle_cache);
	xroce_ring_cleanup(&sq->ring);
}

/* Only a reliable QP has several WQEs in flight. If this fails, it goes on with fewer. */
static bool grow_cache(struct xroce_sq *sq)
{
	u32 index, count = min3(GROWTH * sq->cache_size, sq->ring.entries, XROCE_MAX_CACHED_WQES);
	size_t size = xroce_sq_cached_size(sq);
	struct mem_cgroup *outer;
	void *cache;

	if (count == sq->cache_size)
		return false;
	outer = set_active_memcg(sq->memcg);
	cache = kmalloc_array(count, size, GFP_NOWAIT | __GFP_ACCOUNT | __GFP_NOWARN);
	set_active_memcg(outer);
	if (!cache)
		return false;

	for (index = sq->ring.index; index != sq->fetched; index++)
		memcpy(cache + (index & (count - 1)) * size, xroce_sq_at(sq, index), size);
	use_cache(sq, cache, count);
	return true;
}

void xroce_sq_trim(struct xroce_sq *sq, u64 now)
{
	if (sq->cache_size <= 1 || xroce_sq_oldest(sq))
		return;
	if (!sq->trim_at)
		sq->trim_at = now + TRIM_DELAY;
	else if (now >= sq->trim_at)
		use_cache(sq, sq->idle_cache, 1);
}

void xroce_sq_discard(struct xroce_sq *sq)
{
	xroce_cq_reset_queue(sq->cq, &sq->ring);
	xroce_ring_discard(&sq->ring);
	sq->fetched = sq->ring.index;
	sq->reported = sq->ring.index;
}

static enum ib_wc_status check_flush(const struct xroce_sq *sq, const struct xroce_send_wqe *wqe)
{
	if (wqe->count || !xroce_flush_rights(wqe->flush.type, wqe->flush.level))
		return IB_WC_LOC_QP_OP_ERR;
	return wqe->flush.length > sq->max_msg_sz ? IB_WC_LOC_LEN_ERR : IB_WC_SUCCESS;
}

/* An atomic write's operand is inline in any case. */
static u32 max_inline(const struct xroce_sq *sq, u32 traits)
{
	return traits & XROCE_ATOMIC_WRITE ? max_t(u32, sq->max_inline, sizeof(u64)) :
					     sq->max_inline;
}

static u32 max_sge(const struct xroce_sq *sq, u32 traits)
{
	return traits & XROCE_READ ? sq->max_read_sge : sq->max_sge;
}

static enum ib_wc_status cache_wqe(const struct xroce_sq *sq, struct xroce_cached_swqe *send,
				   const struct xroce_send_wqe *shared)
{
	const struct xroce_send_wqe *wqe = &send->wqe;
	u64 length;

	send->wqe = *shared;
	/* From here on, the compiler must not go back to the shared entry. */
	barrier();
	send->traits = kind_of(wqe->opcode).traits;
	send->length = 0;
	send->reason = XROCE_REASON_NONE;
	send->refusal = IB_WC_SUCCESS;
	send->paged = false;
	if (!send->traits || send->traits & ~sq->traits || wqe->flags & ~SEND_FLAGS)
		return IB_WC_LOC_QP_OP_ERR;
	if (send->traits & XROCE_LOCAL)
		return IB_WC_SUCCESS;
	if (send->traits & XROCE_FLUSH)
		return check_flush(sq, &send->wqe);

	if (wqe->flags & XROCE_SEND_INLINE) {
		if (!(send->traits & XROCE_WITH_DATA) || wqe->count > max_inline(sq, send->traits))
			return IB_WC_LOC_QP_OP_ERR;
		memcpy(send->sge, shared + 1, wqe->count);
		length = wqe->count;
	} else {
		if (wqe->count > max_sge(sq, send->traits))
			return IB_WC_LOC_QP_OP_ERR;
		memcpy(send->sge, shared + 1, wqe->count * sizeof(*send->sge));
		barrier();
		length = xroce_sge_total(send->sge, wqe->count);
	}
	if (length > sq->max_msg_sz || (send->traits & XROCE_ATOMIC && length < sizeof(u64)) ||
	    (send->traits & XROCE_ATOMIC_WRITE && length != sizeof(u64)))
		return IB_WC_LOC_LEN_ERR;
	send->length = send->traits & XROCE_ATOMIC ? sizeof(u64) : length;
	return IB_WC_SUCCESS;
}

struct xroce_cached_swqe *xroce_sq_fetch(struct xroce_sq *sq)
{
	struct xroce_cached_swqe *send;

	if (!xroce_ring_ready_or_sleep(&sq->ring, sq->fetched) ||
	    (sq->fetched - sq->ring.index == sq->cache_size && !grow_cache(sq)))
		return NULL;
	sq->trim_at = 0;
	send = xroce_sq_at(sq, sq->fetched);
	send->status = cache_wqe(sq, send, xroce_ring_entry(&sq->ring, sq->fetched++));
	return send;
}

int xroce_sq_complete(struct xroce_sq *sq, struct ib_qp *ibqp, enum ib_wc_status status,
		      u32 vendor_err)
{
	const struct xroce_cached_swqe *send = xroce_sq_oldest(sq);
	struct ib_wc wc = {
		.wr_id = send->wqe.wr_id,
		.status = status,
		.vendor_err = vendor_err,
		.opcode = kind_of(send->wqe.opcode).completion,
		.byte_len = send->length,
		.qp = ibqp,
	};
	u32 first = sq->reported;

	xroce_ring_release(&sq->ring);
	if (status == IB_WC_SUCCESS && !sq->signal_all && !(send->wqe.flags & XROCE_SEND_SIGNALED))
		return 0;
	sq->reported = sq->ring.index;
	return xroce_cq_push(sq->cq, &wc, &sq->ring, sq->reported - first, false);
}

static int write_payload(const struct xroce_sq *sq, struct xroce_send_wqe *wqe,
			 const struct ib_send_wr *wr)
{
	void *data = wqe + 1;
	int i;

	if (!(wr->send_flags & IB_SEND_INLINE)) {
		wqe->count = wr->num_sge;
		memcpy(data, wr->sg_list, wr->num_sge * sizeof(struct xroce_sge));
		return 0;
	}

	for (i = 0; i < wr->num_sge; i++) {
		const struct ib_sge *sge = &wr->sg_list[i];

		if (sge->length > sq->max_inline - wqe->count)
			return -EINVAL;
		memcpy(data + wqe->count, ib_virt_dma_to_ptr(sge->addr), sge->length);
		wqe->count += sge->length;
	}
	return 0;
}

static int write_request(const struct xroce_sq *sq, struct xroce_send_wqe *wqe,
			 const struct ib_send_wr *wr)
{
	u32 traits = kind_of(wr->opcode).traits;

	/* The kernel's work requests cannot describe a bind or a flush. */
	if (!(READ_ONCE(sq->ring.flags) & XROCE_RING_OPEN) || !traits ||
	    wr->opcode == IB_WR_BIND_MW || wr->opcode == IB_WR_FLUSH)
		return -EINVAL;
	if (!(traits & XROCE_LOCAL) && (u32)wr->num_sge > max_sge(sq, traits))
		return -EINVAL;
	if (!wqe)
		return -ENOMEM;

	*wqe = (struct xroce_send_wqe){
		.wr_id = wr->wr_id,
		.opcode = wr->opcode,
		.flags = wr->send_flags & SEND_FLAGS,
		.imm_data = wr->ex.imm_data,
	};
	if (wr->opcode == IB_WR_REG_MR) {
		wqe->bind = (struct xroce_bind){
			.addr = reg_wr(wr)->mr->iova,
			.length = reg_wr(wr)->mr->length,
			.mr_key = reg_wr(wr)->key,
			.access = reg_wr(wr)->access,
		};
	} else if (traits & XROCE_ATOMIC) {
		wqe->remote.addr = atomic_wr(wr)->remote_addr;
		wqe->remote.rkey = atomic_wr(wr)->rkey;
		wqe->remote.compare_add = atomic_wr(wr)->compare_add;
		wqe->remote.swap = atomic_wr(wr)->swap;
	} else if (traits & (XROCE_WRITE | XROCE_READ | XROCE_ATOMIC_WRITE)) {
		wqe->remote.addr = rdma_wr(wr)->remote_addr;
		wqe->remote.rkey = rdma_wr(wr)->rkey;
	}
	return traits & XROCE_LOCAL ? 0 : write_payload(sq, wqe, wr);
}

int xroce_sq_post(struct xroce_sq *sq, const struct ib_send_wr *wr,
		  const struct ib_send_wr **bad_wr, u32 srqn,
		  void (*address)(struct xroce_send_wqe *wqe, const struct ib_send_wr *wr))
{
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&sq->ring.post_lock, flags);
	for (; wr; wr = wr->next) {
		struct xroce_send_wqe *wqe = xroce_ring_reserve(&sq->ring);

		err = write_request(sq, wqe, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
		wqe->srqn = srqn;
		/*
		 * ib_drain_sq() posts a write even on a UD QP, to see it flushed. That has no AH.
		 */
		if (address && kind_of(wr->opcode).traits & XROCE_SEND)
			address(wqe, wr);
		xroce_ring_commit(&sq->ring);
	}
	spin_unlock_irqrestore(&sq->ring.post_lock, flags);
	return err;
}
