// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "memory/fault.h"
#include "transport/datagram.h"
#include "transport/qp.h"

#define MAX_KEPT_BYTES	SZ_16M

u32 xroce_paging_delay(u8 *tries)
{
	u32 delay = XROCE_MIN_PAUSE << *tries;

	if (delay >= XROCE_MAX_PAUSE)
		return XROCE_MAX_PAUSE;
	++*tries;
	return delay;
}

static enum xroce_counter receive(struct xroce_qp *qp, const struct xroce_packet *pkt)
{
	return xroce_qp_is_datagram(qp) ? xroce_datagram_receive(qp, pkt) :
					  xroce_responder_receive(qp, pkt, 0);
}

static bool has_kept_packets(const struct xroce_qp *qp)
{
	return xroce_reorder_first(&qp->early_requests) && !xroce_qp_is_reliable(qp);
}

enum xroce_counter xroce_paging_receive(struct xroce_qp *qp, const struct xroce_packet *pkt)
{
	enum xroce_counter verdict = has_kept_packets(qp) ? XROCE_RX_PAGE_FAULT : receive(qp, pkt);

	if (unlikely(verdict == XROCE_RX_PAGE_FAULT) && qp->early_requests.bytes < MAX_KEPT_BYTES)
		xroce_reorder_append(qp, &qp->early_requests, pkt);
	return verdict;
}

bool xroce_paging_catch_up(struct xroce_qp *qp)
{
	int budget = XROCE_BATCH;

	while (has_kept_packets(qp)) {
		if (!budget--)
			return true;
		if (xroce_qp_can_receive(qp) &&
		    receive(qp, xroce_reorder_first(&qp->early_requests)) == XROCE_RX_PAGE_FAULT)
			break;
		xroce_reorder_drop_first(qp, &qp->early_requests);
		qp->paging.tries = 0;
	}
	return false;
}

void xroce_paging_set_timer(struct xroce_qp *qp, u64 now)
{
	struct xroce_paging *paging = &qp->paging;

	if (qp->req.hold != XROCE_HOLD_PAGE && !has_kept_packets(qp)) {
		paging->retry_at = 0;
		paging->tries = 0;
	} else if (now >= paging->retry_at) {
		paging->retry_at = now + xroce_paging_delay(&paging->tries);
	}
}

void xroce_paging_forget(struct xroce_paging *paging)
{
	xroce_fault_forget(&paging->requester);
	xroce_fault_forget(&paging->responder);
}
