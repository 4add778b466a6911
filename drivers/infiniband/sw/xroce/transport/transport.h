/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The transport's interface to the runner. The transport does no I/O, takes no QP lock and reads no
 * clock. It is handed packets and the time, in nanoseconds, and hands back packets and its next
 * deadline.
 *
 * The runner serialises all calls for one QP, with bottom halves off and under RCU. It polls after
 * each packet, doorbell, change of attributes and deadline, and is done with one batch before it
 * asks for the next. Only a poll fails or flushes a send WQE, so no buffer goes back to its owner
 * while an undelivered packet points at it.
 */
#ifndef XROCE_TRANSPORT_TRANSPORT_H
#define XROCE_TRANSPORT_TRANSPORT_H

#include "transport/batch.h"
#include "transport/qp.h"

#define XROCE_NEVER	U64_MAX

/* Returns the receive counter that the packet belongs to. */
enum xroce_counter xroce_transport_receive(struct xroce_qp *qp, const struct xroce_packet *pkt,
					   u64 now);

/*
 * Fills @batch, which is empty, up to its limit. Returns true if another poll has more to do. With
 * a limit of 0, the runner polls again when there is room.
 */
bool xroce_transport_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now);

/* Follows each batch that has packets. A full queue has refused all but the first @taken. */
void xroce_transport_sent(struct xroce_qp *qp, const struct xroce_batch *batch, u32 taken, u64 now);

u64 xroce_transport_deadline(const struct xroce_qp *qp);

#endif
