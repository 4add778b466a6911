/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Go-back-N recovery on a reliable connection: the requester always goes back to the oldest
 * unacknowledged PSN.
 *
 * The ACK timer runs while anything is unacknowledged, except during an RNR wait. A timeout uses up
 * one retry and counts as a loss for the send window. A reported gap counts as a loss too, once
 * between two timeouts, but uses up no retry: the peer is answering, and the gap may be mere
 * reordering. An RNR NAK uses up one RNR retry and starts a wait. Progress restarts the timer and
 * gives back all retries. When the retries run out, the QP migrates if it can, or else fails.
 */
#ifndef XROCE_TRANSPORT_RETRY_H
#define XROCE_TRANSPORT_RETRY_H

#include "transport/qp.h"

/* Returns the ACK timeout in nanoseconds, or 0 if there is none. */
u64 xroce_retry_timeout(const struct xroce_qp *qp);
void xroce_retry_start_timer(struct xroce_qp *qp, u64 now);
void xroce_retry_check_timeout(struct xroce_qp *qp, u64 now);

/* Everything before @psn, which lies within the oldest WQE, has been acknowledged. */
void xroce_retry_progress(struct xroce_qp *qp, u32 psn);
/* The peer has shown that the oldest PSN, or the response to it, was lost. */
void xroce_retry_gap(struct xroce_qp *qp);
void xroce_retry_rnr(struct xroce_qp *qp, u8 timer, enum xroce_reason reason, u64 now);
/* Gives back all retries and sends again, after a migration. */
void xroce_retry_afresh(struct xroce_qp *qp);

#endif
