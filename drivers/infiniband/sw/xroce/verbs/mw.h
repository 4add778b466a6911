/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Allocates and frees memory windows (MWs). */
#ifndef XROCE_VERBS_MW_H
#define XROCE_VERBS_MW_H

#include <rdma/ib_verbs.h>

extern const struct ib_device_ops xroce_mw_ops;

#endif
