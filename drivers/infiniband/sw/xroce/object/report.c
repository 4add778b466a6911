// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "object/hca.h"

#define CREATE_TRACE_POINTS
#include "object/trace.h"

void xroce_report(struct xroce_hca *hca, const struct xroce_report *report)
{
	u32 number = report->source ? xroce_restrack_id(report->source->restrack) :
				      report->port;
	xroce_observer_fn observer = READ_ONCE(hca->observer);

	switch (report->what) {
	case XROCE_REPORT_EVENT:
		trace_xroce_event(hca, number, report);
		break;
	case XROCE_REPORT_STATE:
		trace_xroce_state(hca, number, xroce_state_names, report);
		break;
	case XROCE_REPORT_MIG_STATE:
		trace_xroce_mig_state(hca, number, xroce_mig_state_names, report);
		break;
	case XROCE_REPORT_MIGRATION:
		trace_xroce_migration(hca, number, report);
		break;
	case XROCE_REPORT_PATH:
		trace_xroce_path(hca, report);
		break;
	}
	if (observer)
		observer(hca, report);
}

void xroce_report_port_event(struct xroce_hca *hca, u32 port, enum ib_event_type event,
			     enum xroce_cause cause)
{
	struct xroce_report report = { XROCE_REPORT_EVENT, cause, .port = port, .event = event };

	xroce_report(hca, &report);
}
