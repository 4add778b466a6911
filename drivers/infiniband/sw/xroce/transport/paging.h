/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * How a QP waits for on-demand pages. Whatever meets one that is absent is tried again later:
 *
 * - The requester holds its next packet back, also a read until there is a place for the answer.
 * - A reliable responder answers with an RNR NAK, as adapters do. Its reason tells an xroce
 *   requester to come back soon, and to count no retry.
 * - UC and UD cannot ask again, so they keep the packet, and all that follow it.
 */
#ifndef XROCE_TRANSPORT_PAGING_H
#define XROCE_TRANSPORT_PAGING_H

#include "object/counter.h"
#include "wire/packet.h"

struct xroce_qp;

struct xroce_paging {
	/* Each side has its own, so that neither takes the other's result. */
	struct xroce_fault *requester;
	struct xroce_fault *responder;
	u64 retry_at;	/* 0 unless the QP is waiting for its own memory */
	u8 tries;
};

/* Returns how long to wait after so many vain @tries, to which it adds one. */
u32 xroce_paging_delay(u8 *tries);

/* Receives a packet on UC or UD, or keeps it. */
enum xroce_counter xroce_paging_receive(struct xroce_qp *qp, const struct xroce_packet *pkt);
/* Receives the packets that were kept, as far as it can. Returns true if there may be more. */
bool xroce_paging_catch_up(struct xroce_qp *qp);
/* Ends a poll in which the QP waits, or may have stopped waiting. */
void xroce_paging_set_timer(struct xroce_qp *qp, u64 now);
void xroce_paging_forget(struct xroce_paging *paging);

#endif
