/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Names what a QP's SQ or RQ is waiting for, for dumps. Both return NULL if it is not waiting. */
#ifndef XROCE_TRANSPORT_STALL_H
#define XROCE_TRANSPORT_STALL_H

#include "transport/qp.h"

const char *xroce_sq_waits_for(const struct xroce_qp *qp);
const char *xroce_rq_waits_for(const struct xroce_qp *qp);

#endif
