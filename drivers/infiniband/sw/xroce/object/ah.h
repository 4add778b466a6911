/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Address handles (AHs). A UD send WQE names one by its number. */
#ifndef XROCE_OBJECT_AH_H
#define XROCE_OBJECT_AH_H

#include "object/hca.h"
#include "wire/frame.h"

/* An AH never changes once it is in the device's table, and is read under RCU. */
struct xroce_ah {
	struct xroce_flow flow;
	const struct ib_pd *pd;
	u32 number;
	struct rcu_head rcu;
};

#endif
