/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Creates, modifies and destroys shared receive queues (SRQs), plain and XRC. */
#ifndef XROCE_VERBS_SRQ_H
#define XROCE_VERBS_SRQ_H

#include <rdma/ib_verbs.h>

extern const struct ib_device_ops xroce_srq_ops;

#endif
