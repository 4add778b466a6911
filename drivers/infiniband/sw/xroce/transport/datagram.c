// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "object/ah.h"
#include "transport/datagram.h"
#include "transport/recv_target.h"

/* If a WQE's Q_Key has this bit, the QP's own Q_Key is sent instead. */
#define QKEY_OWN	BIT(31)

static enum ib_wc_status find_flow(const struct xroce_qp *qp, const struct xroce_cached_swqe *send,
				   struct xroce_flow *flow)
{
	const struct xroce_ah *ah = xroce_table_find(&qp->hca->ahs, send->wqe.ud.ahn);

	if (!ah || ah->pd != qp->ibqp->pd || ah->flow.port != qp->primary.flow.port)
		return IB_WC_LOC_QP_OP_ERR;
	if (send->length > READ_ONCE(qp->hca->mtu[ah->flow.port - 1]))
		return IB_WC_LOC_LEN_ERR;
	*flow = ah->flow;
	/* The receiver sees the traffic class, so it stays as it is, but a mark is not echoed. */
	if (INET_ECN_is_ce(flow->traffic_class))
		xroce_ecn_set(flow, INET_ECN_ECT_0);
	flow->sport = rdma_get_udp_sport(flow->flow_label, qp->ibqp->qp_num, send->wqe.ud.qpn);
	return IB_WC_SUCCESS;
}

bool xroce_datagram_poll(struct xroce_qp *qp, struct xroce_batch *batch, u64 now)
{
	struct xroce_cached_swqe *send = xroce_sq_oldest(&qp->sq);
	struct xroce_requester *req = &qp->req;
	enum ib_wc_status status;
	struct xroce_header hdr;
	int err;

	if (!send && qp->state == IB_QPS_RTS)
		send = xroce_requester_fetch(qp);
	if (!send || !xroce_qp_can_send(qp) || xroce_requester_too_early(qp, now))
		return false;

	status = send->status ?: find_flow(qp, send, &batch->flow);
	if (status) {
		xroce_requester_fail(qp, status, send->reason);
		return true;
	}

	xroce_qp_header(qp, &hdr, xroce_data_operation(send->traits | XROCE_ONLY), req->next);
	hdr.dest_qpn = send->wqe.ud.qpn;
	hdr.qkey = send->wqe.ud.qkey & QKEY_OWN ? qp->qkey : send->wqe.ud.qkey;
	hdr.src_qpn = qp->ibqp->qp_num;
	hdr.payload_len = send->length;

	err = xroce_send_data(qp, batch, send, &hdr, 0);
	if (unlikely(err == -EAGAIN)) {
		req->hold = XROCE_HOLD_PAGE;
		return false;
	}
	if (err) {
		xroce_requester_fail(qp, IB_WC_LOC_PROT_ERR, xroce_key_reason(err));
		return true;
	}
	xroce_requester_charge(qp, batch, now);
	send->psn = req->next++;
	send->end_psn = req->next;
	req->sent = req->next;
	return true;
}

/*
 * Places the GRH and the payload. Returns the receive WQE's status, or -EAGAIN. A WQE that is wrong
 * fails the QP.
 */
static int place(struct xroce_qp *qp, const struct xroce_recv_target *target,
		 const struct xroce_packet *pkt)
{
	struct xroce_sgl sgl = xroce_held_sgl(qp, target);
	union rdma_network_hdr grh;
	int err;

	if (unlikely(qp->recv->injected)) {
		xroce_qp_set_error(qp, IB_QPS_ERR, XROCE_CAUSE_INJECTED, XROCE_REASON_INJECTED);
		return qp->recv->injected;
	}
	if (qp->recv->malformed) {
		xroce_qp_set_state(qp, IB_QPS_ERR, XROCE_CAUSE_RECV_INVALID);
		return IB_WC_LOC_QP_OP_ERR;
	}

	xroce_frame_grh(&grh, pkt->flow, pkt->len);
	err = xroce_sgl_write(&sgl, 0, &grh, sizeof(grh)) ?:
	      xroce_sgl_from_packet(&sgl, sizeof(grh), pkt);
	if (!err || err == -EAGAIN)
		return err;
	xroce_qp_set_error(qp, IB_QPS_ERR, XROCE_CAUSE_RECV_KEY, xroce_key_reason(err));
	return IB_WC_LOC_PROT_ERR;
}

enum xroce_counter xroce_datagram_admit(const struct xroce_qp *qp, const struct xroce_packet *pkt)
{
	if (pkt->flow->port != qp->primary.flow.port)
		return XROCE_RX_WRONG_PATH;
	return pkt->hdr.qkey == qp->qkey ? XROCE_RX_ACCEPTED : XROCE_RX_BAD_QKEY;
}

enum xroce_counter xroce_datagram_receive(struct xroce_qp *qp, const struct xroce_packet *pkt)
{
	const struct xroce_header *hdr = &pkt->hdr;
	const struct xroce_flow *flow = pkt->flow;
	struct xroce_recv_target target;
	struct ib_wc wc = {
		.opcode = IB_WC_RECV,
		.byte_len = sizeof(struct ib_grh) + hdr->payload_len,
		.ex.imm_data = hdr->imm_data,
		.src_qp = hdr->src_qpn,
		.wc_flags = IB_WC_GRH | IB_WC_WITH_NETWORK_HDR_TYPE |
			    (hdr->traits & XROCE_IMMDT ? IB_WC_WITH_IMM : 0) |
			    (flow->vlan_id != XROCE_NO_VLAN ? IB_WC_WITH_VLAN : 0),
		.vlan_id = flow->vlan_id,
		.network_hdr_type = xroce_flow_is_ipv4(flow) ? RDMA_NETWORK_IPV4 :
							       RDMA_NETWORK_IPV6,
	};
	int err;

	xroce_recv_target_get(qp, &qp->resp.srq, &target);
	/* Anyone may send a datagram, so one that is too long must not harm the QP. */
	err = xroce_hold_recv(qp, &target, wc.byte_len);
	if (err)
		return err == -EMSGSIZE ? XROCE_RX_TOO_LONG : XROCE_RX_NO_BUFFER;

	err = place(qp, &target, pkt);
	if (unlikely(err == -EAGAIN))
		return XROCE_RX_PAGE_FAULT;
	wc.status = err;
	xroce_complete_recv(qp, &target, &wc, hdr->solicited);
	return wc.status ? XROCE_RX_INVALID_REQUEST : XROCE_RX_ACCEPTED;
}
