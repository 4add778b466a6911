/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The completer: matches ACKs, NAKs, read responses and atomic results to send WQEs. */
#ifndef XROCE_TRANSPORT_COMPLETER_H
#define XROCE_TRANSPORT_COMPLETER_H

#include "transport/qp.h"

enum xroce_counter xroce_completer_receive(struct xroce_qp *qp, const struct xroce_packet *pkt,
					   u64 now);
/* Takes the early responses whose turn has come. Returns true if there may be more. */
bool xroce_completer_catch_up(struct xroce_qp *qp, u64 now);

#endif
