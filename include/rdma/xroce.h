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

/**
 * xroce_post_xrc_send() - ib_post_send() for an XRC initiator
 * @qp: a QP of the type %IB_QPT_XRC_INI
 * @srqn: the peer's SRQ for all of the requests, which is &ib_srq.ext.xrc.srq_num there
 * @wr: as for ib_post_send() on an RC QP
 * @bad_wr: likewise, and may be %NULL
 *
 * A receive completes on the SRQ's CQ, with the SRQ's number in &ib_wc.src_qp. Its &ib_wc.qp is
 * the target, or %NULL if that has been destroyed since.
 *
 * Context: any.
 * Return: as ib_post_send(), or -%EOPNOTSUPP on a QP of another driver.
 */
int xroce_post_xrc_send(struct ib_qp *qp, u32 srqn, const struct ib_send_wr *wr,
			const struct ib_send_wr **bad_wr);

#endif
