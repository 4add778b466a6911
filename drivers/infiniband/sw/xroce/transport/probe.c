// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/qp.h"

#define MIN_INTERVAL	NSEC_PER_MSEC

bool xroce_probe_send(struct xroce_qp *qp, struct xroce_probe *probe, bool scout, u32 max_interval,
		      struct xroce_batch *batch, u64 now)
{
	struct xroce_header hdr;

	if (now < xroce_probe_deadline(probe) || !xroce_batch_has_room(batch))
		return false;

	if (xroce_qp_can_send(qp)) {
		xroce_qp_header(qp, &hdr, IB_OPCODE_RDMA_WRITE_ONLY, qp->req.unacked - 1);
		hdr.ackreq = true;
	} else {
		xroce_qp_header(qp, &hdr, IB_OPCODE_ACKNOWLEDGE, qp->resp.psn - 1);
		hdr.syndrome = XROCE_ACK_NO_CREDITS;
		hdr.msn = qp->resp.msn;
	}
	hdr.migreq &= !scout;
	hdr.solicited = scout;
	xroce_batch_add(batch, &hdr, NULL);

	probe->interval = clamp_t(u32, 2 * probe->interval, MIN_INTERVAL, max_interval);
	probe->at = now + probe->interval;
	return true;
}
