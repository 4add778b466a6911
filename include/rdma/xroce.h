/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What other kernel modules may call in the xroce driver. */
#ifndef INCLUDE_RDMA_XROCE_H
#define INCLUDE_RDMA_XROCE_H

#include <rdma/ib_verbs.h>

/**
 * xroce_modify_qp() - ib_modify_qp() that accepts an alternate path on RoCE
 * @qp: a QP of any device
 * @attr: as for ib_modify_qp(); the alternate path needs no resolved MAC address
 * @attr_mask: as for ib_modify_qp(), and may hold %IB_QP_ALT_PATH
 *
 * On a QP of another driver, this is ib_modify_qp().
 *
 * Context: may sleep.
 * Return: 0, or a negative errno with the QP unchanged.
 */
int xroce_modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int attr_mask);

#endif
