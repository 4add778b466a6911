/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Creates and destroys CQs, and the listeners of object/event.h, which are CQs to the core. */
#ifndef XROCE_VERBS_CQ_H
#define XROCE_VERBS_CQ_H

#include "object/cq.h"

extern const struct ib_device_ops xroce_cq_ops;

/* Whether @ibcq is a CQ that can take CQEs, and not NULL or a listener. */
static inline bool xroce_cq_usable(struct ib_cq *ibcq)
{
	return ibcq && !to_xroce_cq(ibcq)->listener.cq;
}

#endif
