/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Recovery on a reliable connection, which is always to go back to the oldest
 * unacknowledged PSN.
 *
 * The timer runs while anything is unacknowledged, except during an RNR wait.
 * A timeout uses up one retry and halves the window. A reported gap only halves
 * the window, once between two timeouts: the peer is answering, and the gap may
 * be mere reordering. An RNR NAK uses up one RNR retry and starts a wait.
 * Progress restarts the timer, gives back all retries and widens the window.
 * When the retries run out, an armed QP migrates and any other fails.
 */
#ifndef XROCE_TRANSPORT_RETRY_H
#define XROCE_TRANSPORT_RETRY_H

#include "transport/qp.h"

/* In nanoseconds, or 0 for none. */
u64 xroce_retry_timeout(const struct xroce_qp *qp);
void xroce_retry_start_timer(struct xroce_qp *qp, u64 now);
void xroce_retry_check_timeout(struct xroce_qp *qp, u64 now);

/* Everything before @psn, which lies within the oldest request, has been answered. */
void xroce_retry_progress(struct xroce_qp *qp, u32 psn);
/* The oldest PSN, or the response to it, was lost. */
void xroce_retry_gap(struct xroce_qp *qp);
void xroce_retry_rnr(struct xroce_qp *qp, u8 timer, u64 now);
/* Starts over on a new path. */
void xroce_retry_afresh(struct xroce_qp *qp);

#endif
