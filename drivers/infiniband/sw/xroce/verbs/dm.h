/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The verbs for device memory. */
#ifndef XROCE_VERBS_DM_H
#define XROCE_VERBS_DM_H

#include <uapi/rdma/xroce-abi.h>

#include "memory/memory.h"

struct xroce_dm {
	struct ib_dm ibdm;
	struct xroce_memory *memory;
	struct xroce_context *context;
};

static inline struct xroce_dm *to_xroce_dm(struct ib_dm *ibdm)
{
	return container_of(ibdm, struct xroce_dm, ibdm);
}

int xroce_dm_copy(struct ib_dm *ibdm, const struct xroce_dm_copy *copy);

extern const struct ib_device_ops xroce_dm_ops;

#endif
