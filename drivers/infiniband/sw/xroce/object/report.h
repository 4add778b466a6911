/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tells tracepoints and `xroce watch` what happens, at once and under whatever lock is held. */
#ifndef XROCE_OBJECT_REPORT_H
#define XROCE_OBJECT_REPORT_H

#include <rdma/ib_verbs.h>

#include "object/cause.h"

struct xroce_event_source;
struct xroce_flow;
struct xroce_hca;

#define XROCE_SLOT_BITS	5

enum xroce_report_type {
	XROCE_REPORT_EVENT,
	XROCE_REPORT_STATE,	/* @from and @to are QP states */
	XROCE_REPORT_MIG_STATE,	/* @from and @to are APM states */
	XROCE_REPORT_MIGRATION,	/* @from and @to are port numbers */
	XROCE_REPORT_PATH,	/* @from and @to are states of a path */
};

struct xroce_report {
	enum xroce_report_type what;
	enum xroce_cause cause;
	const struct xroce_event_source *source;	/* NULL for a port, path or device */
	u32 port;					/* 0 if no port is involved */
	enum ib_event_type event;
	u32 from;
	u32 to;
	enum xroce_reason reason;
	const struct xroce_flow *flow;			/* these two only for a path */
	u32 number;
};

/* Returns the number by which dumps and notices name the path in one slot of an association. */
static inline u32 xroce_path_number(u32 association, u32 slot)
{
	return association << XROCE_SLOT_BITS | slot;
}

typedef void (*xroce_observer_fn)(struct xroce_hca *hca, const struct xroce_report *report);

/* Must not be called with interrupts off. */
void xroce_report(struct xroce_hca *hca, const struct xroce_report *report);
/* Reports an event that the core delivers: that of a port, or of the device if @port is 0. */
void xroce_report_port_event(struct xroce_hca *hca, u32 port, enum ib_event_type event,
			     enum xroce_cause cause);

#endif
