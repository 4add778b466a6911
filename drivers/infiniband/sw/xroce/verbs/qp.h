/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Creates, queries and destroys QPs, and takes the kernel's work requests. */
#ifndef XROCE_VERBS_QP_H
#define XROCE_VERBS_QP_H

#include <rdma/ib_verbs.h>

extern const struct ib_device_ops xroce_qp_ops;

#endif
