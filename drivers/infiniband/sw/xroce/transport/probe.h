/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A probe tells the peer's driver a QP's APM state while there is no traffic to do so. It is
 * repeated at growing intervals until it is turned off.
 *
 * The peer may have restarted, and given its QP number to another connection. So a probe is neither
 * a request nor an ACK, and names the QPs at both ends: see wire/header.h.
 */
#ifndef XROCE_TRANSPORT_PROBE_H
#define XROCE_TRANSPORT_PROBE_H

#include "transport/batch.h"

struct xroce_qp;

struct xroce_probe {
	bool on;
	u32 interval;	/* 0 until the first packet has been sent */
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

/* Adds one packet to @batch, which must have room. */
void xroce_probe_add(const struct xroce_qp *qp, enum xroce_probe_type type,
		     struct xroce_batch *batch);
/* Adds the next of @probe's queries, if that is due and there is room. */
void xroce_probe_send(const struct xroce_qp *qp, struct xroce_probe *probe,
		      struct xroce_batch *batch, u64 now);

#endif
