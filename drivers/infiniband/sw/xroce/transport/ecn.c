// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/ip.h>
#include <rdma/ib_mad.h>

#include "transport/qp.h"

/* DCQCN's least time between a QP's CNPs (Zhu et al., SIGCOMM 2015). */
#define CNP_INTERVAL	(50 * NSEC_PER_USEC)
/* A CNP that comes this soon after a pause shows that the pause was too short. */
#define RELAPSE_TIME	(50 * NSEC_PER_MSEC)

static void address_to_sender(struct xroce_cnp *cnp, const struct xroce_packet *pkt)
{
	cnp->flow = *pkt->flow;
	swap(cnp->flow.saddr, cnp->flow.daddr);
	cnp->flow.hop_limit = IPDEFTTL;
	cnp->dest_qpn = pkt->hdr.src_qpn;
}

void xroce_ecn_marked(struct xroce_qp *qp, const struct xroce_packet *pkt, u64 now)
{
	struct xroce_cnp *cnp = &qp->cnp;

	xroce_qp_count(qp, XROCE_ECN_MARKS);
	/* It is this end's window that lets responses come. */
	if (pkt->hdr.traits & (XROCE_READ_RESPONSE | XROCE_ATOMIC_ACK))
		xroce_macroflow_marked(qp);
	if (now < cnp->quiet_until || pkt->hdr.dest_qpn == XROCE_MULTICAST_QPN)
		return;

	if (xroce_qp_is_datagram(qp)) {
		address_to_sender(cnp, pkt);
	} else {
		cnp->flow = qp->primary.flow;
		if (qp->backup.association)
			xroce_flow_set_way_back(&cnp->flow, pkt->flow);
		cnp->dest_qpn = qp->dest_qpn;
	}
	xroce_ecn_set(&cnp->flow, INET_ECN_ECT_0);
	cnp->pending = true;
	cnp->quiet_until = now + CNP_INTERVAL;
}

enum xroce_counter xroce_cnp_receive(struct xroce_qp *qp, const struct xroce_packet *pkt, u64 now)
{
	if (!xroce_qp_can_receive(qp))
		return XROCE_RX_BAD_STATE;
	if (!xroce_qp_is_datagram(qp) && !xroce_came_by(&qp->primary, pkt->flow) &&
	    !xroce_flows_opposite(&qp->backup.reply, pkt->flow))
		return XROCE_RX_WRONG_PATH;

	if (!xroce_qp_is_reliable(qp) || xroce_responses_pending(&qp->responses))
		xroce_pause_start(&qp->pause, now < qp->pause.until + RELAPSE_TIME, now);
	else if (xroce_in_flight(&qp->req))
		xroce_macroflow_marked(qp);
	return XROCE_RX_CONGESTION;
}

bool xroce_cnp_poll(struct xroce_qp *qp, struct xroce_batch *batch)
{
	struct xroce_header hdr;

	if (likely(!qp->cnp.pending))
		return false;
	hdr = (struct xroce_header){
		.opcode = XROCE_OPCODE_CNP,
		.pkey = IB_DEFAULT_PKEY_FULL,
		.dest_qpn = qp->cnp.dest_qpn,
	};
	batch->flow = qp->cnp.flow;
	xroce_batch_add(batch, &hdr, NULL);
	qp->cnp.pending = false;
	xroce_qp_count(qp, XROCE_CNPS_SENT);
	return true;
}
