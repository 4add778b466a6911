/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Modifies a QP. The core refuses IB_QP_ALT_PATH on RoCE before a driver sees
 * it, so the alternate path comes past it: as driver data from a process, and
 * under another bit of the mask from xroce_modify_qp().
 */
#ifndef XROCE_VERBS_MODIFY_H
#define XROCE_VERBS_MODIFY_H

#include <rdma/ib_verbs.h>

int xroce_modify_qp_op(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		       struct ib_udata *udata);

#endif
