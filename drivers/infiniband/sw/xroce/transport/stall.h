/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What holds a QP up, in the words that dumps use. Each returns NULL if nothing does. */
#ifndef XROCE_TRANSPORT_STALL_H
#define XROCE_TRANSPORT_STALL_H

#include "transport/qp.h"

const char *xroce_sq_waits_for(const struct xroce_qp *qp);
const char *xroce_rq_waits_for(const struct xroce_qp *qp);
/* Says why a QP that has WQEs in its send queue does not send more packets now. */
const char *xroce_sq_limited_by(const struct xroce_qp *qp);

#endif
