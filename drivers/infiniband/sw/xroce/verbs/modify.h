/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Modifies a QP. On RoCE, the core refuses IB_QP_ALT_PATH before a driver sees it. So a process
 * passes the alternate path as driver data, and xroce_modify_qp() under another bit of the mask.
 */
#ifndef XROCE_VERBS_MODIFY_H
#define XROCE_VERBS_MODIFY_H

#include <rdma/ib_verbs.h>

int xroce_modify_qp_op(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		       struct ib_udata *udata);

#endif
