/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The receive target of a request is the RQ, PD and CQ that it uses. For XRC, they belong to the
 * SRQ that the packet names, which is held for that one packet. This file also holds and completes
 * the QP's current receive WQE.
 */
#ifndef XROCE_TRANSPORT_RECV_TARGET_H
#define XROCE_TRANSPORT_RECV_TARGET_H

#include "transport/qp.h"

struct xroce_recv_target {
	const struct ib_pd *pd;	/* the PD that the peer's rkeys must belong to */
	struct xroce_rq *rq;
	struct xroce_srq *srq;	/* NULL unless @rq is shared */
	struct xroce_cq *cq;
};

/*
 * Fails if the XRC SRQ is not there or not in the QP's domain. An @id without a
 * serial gets one, so that later packets of the message find the same SRQ or none.
 */
bool xroce_recv_target_get(struct xroce_qp *qp, struct xroce_srq_id *id,
			   struct xroce_recv_target *target);
void xroce_recv_target_put(struct xroce_qp *qp, struct xroce_recv_target *target);

/* Takes a receive WQE, unless the QP already holds one. Returns what xroce_rq_take() does. */
int xroce_hold_recv(struct xroce_qp *qp, const struct xroce_recv_target *target, u32 min_length);
struct xroce_sgl xroce_held_sgl(struct xroce_qp *qp, const struct xroce_recv_target *target);
/* Completes the held WQE, if there is one. This fills in the WR ID, QP and port of @wc. */
void xroce_complete_recv(struct xroce_qp *qp, const struct xroce_recv_target *target,
			 struct ib_wc *wc, bool solicited);
void xroce_fail_recv(struct xroce_qp *qp, enum ib_wc_status status);

/* Flushes some receive WQEs of a QP in ERR. Returns true if there may be more. */
bool xroce_flush_recvs(struct xroce_qp *qp);

#endif
