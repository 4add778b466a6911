/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Creates and destroys completion queues, and the listeners that pose as such. */
#ifndef XROCE_VERBS_CQ_H
#define XROCE_VERBS_CQ_H

#include "object/cq.h"

extern const struct ib_device_ops xroce_cq_ops;

/* Whether completions can go to @ibcq, which may be NULL. */
static inline bool xroce_cq_usable(struct ib_cq *ibcq)
{
	return ibcq && !to_xroce_cq(ibcq)->listener.cq;
}

#endif
