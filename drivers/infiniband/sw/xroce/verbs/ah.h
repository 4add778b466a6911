/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Creates and destroys address handles. */
#ifndef XROCE_VERBS_AH_H
#define XROCE_VERBS_AH_H

#include "object/ah.h"

/* The RDMA core allocates this for an AH, and frees it without waiting for RCU. */
struct xroce_ibah {
	struct ib_ah ibah;
	struct xroce_ah *ah;
};

static inline struct xroce_ah *to_xroce_ah(struct ib_ah *ibah)
{
	return container_of(ibah, struct xroce_ibah, ibah)->ah;
}

extern const struct ib_device_ops xroce_ah_ops;

#endif
