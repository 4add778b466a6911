// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/qp.h"

#define MIN_INTERVAL	NSEC_PER_MSEC
#define MAX_INTERVAL	(128 * NSEC_PER_MSEC)

void xroce_probe_add(const struct xroce_qp *qp, enum xroce_probe_type type,
		     struct xroce_batch *batch)
{
	struct xroce_header hdr;

	xroce_qp_header(qp, &hdr, 0, qp->apm.epoch);
	hdr.opcode = IB_OPCODE_UD_SEND_ONLY;
	hdr.qkey = XROCE_PROBE_QKEY;
	hdr.src_qpn = qp->ibqp->qp_num;
	hdr.probe = type;
	xroce_batch_add(batch, &hdr, NULL);
}

void xroce_probe_send(const struct xroce_qp *qp, struct xroce_probe *probe,
		      struct xroce_batch *batch, u64 now)
{
	if (now < xroce_probe_deadline(probe) || !xroce_batch_has_room(batch))
		return;

	xroce_probe_add(qp, XROCE_PROBE_QUERY, batch);
	probe->interval = clamp_t(u32, 2 * probe->interval, MIN_INTERVAL, MAX_INTERVAL);
	probe->at = now + probe->interval;
}
