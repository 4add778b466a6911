/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A probe is a packet that changes nothing at any peer: a duplicate write of no
 * bytes, which is acknowledged, or from a QP that only responds, a repeated ACK.
 * It is sent again and again, at growing intervals, until it is turned off.
 */
#ifndef XROCE_TRANSPORT_PROBE_H
#define XROCE_TRANSPORT_PROBE_H

#include "transport/batch.h"

struct xroce_qp;

struct xroce_probe {
	bool on;
	u32 interval;		/* 0 until the first has been sent */
	u64 at;
};

static inline void xroce_probe_start(struct xroce_probe *probe, bool on)
{
	*probe = (struct xroce_probe){ .on = on };
}

static inline u64 xroce_probe_deadline(const struct xroce_probe *probe)
{
	return probe->on ? probe->at : U64_MAX;
}

/* Returns true if it added the packet. */
bool xroce_probe_send(struct xroce_qp *qp, struct xroce_probe *probe, bool scout, u32 max_interval,
		      struct xroce_batch *batch, u64 now);

#endif
