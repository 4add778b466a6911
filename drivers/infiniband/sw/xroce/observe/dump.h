/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The driver's details in `rdma resource show -dd`. Anyone may read them: no key or pointer. */
#ifndef XROCE_OBSERVE_DUMP_H
#define XROCE_OBSERVE_DUMP_H

#include <rdma/ib_verbs.h>

int xroce_fill_res_qp_entry(struct sk_buff *msg, struct ib_qp *ibqp);
int xroce_fill_res_cq_entry(struct sk_buff *msg, struct ib_cq *ibcq);
int xroce_fill_res_mr_entry(struct sk_buff *msg, struct ib_mr *ibmr);
int xroce_fill_res_srq_entry(struct sk_buff *msg, struct ib_srq *ibsrq);

#endif
