/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Writes send WQEs into a QP's ring, for both ways of posting. All return 0 or an errno. */
#ifndef XROCE_PROVIDER_WQE_H
#define XROCE_PROVIDER_WQE_H

#include "objects.h"

/* Older releases have neither the call nor the opcode's name. */
#define XROCE_HAS_FLUSH	(XROCE_RDMA_CORE >= 45)
#define XROCE_WR_FLUSH	14

/* Says whether the entry at @index of a work queue may be written. */
int xroce_check_ring(const struct xroce_ring *ring, uint32_t index);

/* Says whether a work request may have @count scatter entries. @limit is the name of @max. */
static inline int xroce_check_sge_count(size_t count, uint32_t max, const char *limit)
{
	return count > max ? xroce_refuse("num_sge is %zd, but %s is %u", count, limit, max) : 0;
}

/* Turns @err, unless it is 0, into the device's errno for a send that its QP has no room for. */
int xroce_long_send(const struct xroce_qp *qp, int err);

/* Starts a WQE without a payload. It reads neither the scatter list nor the destination of @wr. */
int xroce_wqe_begin(const struct xroce_qp *qp, struct xroce_send_wqe *wqe,
		    const struct ibv_send_wr *wr);
int xroce_wqe_set_ud(struct xroce_send_wqe *wqe, struct ibv_ah *ah, uint32_t qpn, uint32_t qkey);
int xroce_wqe_set_sges(const struct xroce_qp *qp, struct xroce_send_wqe *wqe,
		       const struct ibv_sge *sges, size_t count);
/* Appends to the inline data. */
int xroce_wqe_add_inline(const struct xroce_qp *qp, struct xroce_send_wqe *wqe, const void *data,
			 size_t length);

/* Returns the IBV_QP_EX_WITH_ bits of the operations that a type of QP has on this device. */
uint64_t xroce_send_operations(struct ibv_context *context, enum ibv_qp_type type);

#endif
