/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Unreliable datagrams, for UD QPs and for QP1. */
#ifndef XROCE_TRANSPORT_DATAGRAM_H
#define XROCE_TRANSPORT_DATAGRAM_H

#include "transport/qp.h"

/* Handles only one WQE, since each has its own destination. Returns true if there was one. */
bool xroce_datagram_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now);
/* Returns XROCE_RX_ACCEPTED if the datagram is meant for the QP, which may then receive it. */
enum xroce_counter xroce_datagram_admit(const struct xroce_qp *qp, const struct xroce_packet *pkt);
enum xroce_counter xroce_datagram_receive(struct xroce_qp *qp, const struct xroce_packet *pkt);

#endif
