/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* ibv_advise_mr() */
#ifndef XROCE_VERBS_ADVISE_H
#define XROCE_VERBS_ADVISE_H

#include <rdma/ib_verbs.h>

extern const struct ib_device_ops xroce_advise_ops;

#endif
