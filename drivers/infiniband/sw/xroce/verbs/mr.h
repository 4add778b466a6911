/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Registers memory. */
#ifndef XROCE_VERBS_MR_H
#define XROCE_VERBS_MR_H

#include <rdma/ib_verbs.h>

extern const struct ib_device_ops xroce_mr_ops;

#endif
