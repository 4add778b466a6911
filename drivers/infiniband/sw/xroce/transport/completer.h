/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the requester makes of acknowledgments, read responses and atomic results. */
#ifndef XROCE_TRANSPORT_COMPLETER_H
#define XROCE_TRANSPORT_COMPLETER_H

#include "transport/qp.h"

enum xroce_counter xroce_completer_receive(struct xroce_qp *qp, const struct xroce_packet *pkt,
					   u64 now);

#endif
