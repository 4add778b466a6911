/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What each half of a QP is waiting for, in the words of a dump. Both may return NULL. */
#ifndef XROCE_TRANSPORT_STALL_H
#define XROCE_TRANSPORT_STALL_H

#include "transport/qp.h"

const char *xroce_sq_waits_for(const struct xroce_qp *qp);
const char *xroce_rq_waits_for(const struct xroce_qp *qp);

#endif
