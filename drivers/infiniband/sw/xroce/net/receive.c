// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/address.h"
#include "net/receive.h"

#define PKEY_BASE	GENMASK(14, 0)

static enum xroce_counter dispatch(struct xroce_run *run, struct xroce_port *port,
				   const struct xroce_flow *flow, const struct sk_buff *skb,
				   u32 offset, u32 len)
{
	struct xroce_runner *runner;
	struct xroce_packet pkt;
	int err;

	if (!xroce_port_live_netdev(port))
		return XROCE_RX_PORT_DOWN;
	err = xroce_packet_parse(&pkt, skb, offset, len);
	if (err == -EOPNOTSUPP)
		return pkt.hdr.opcode == XROCE_OPCODE_CNP ? XROCE_RX_CONGESTION :
							    XROCE_RX_BAD_OPCODE;
	if (err)
		return XROCE_RX_MALFORMED;
	if ((pkt.hdr.pkey & PKEY_BASE) != PKEY_BASE)
		return XROCE_RX_BAD_PKEY;

	runner = xroce_runner_find(port, pkt.hdr.dest_qpn);
	if (!runner)
		return XROCE_RX_NO_QP;
	pkt.flow = flow;
	return xroce_runner_receive(runner, run, &pkt);
}

void xroce_receive(struct xroce_run *run, struct xroce_port *port, const struct xroce_flow *flow,
		   const struct sk_buff *skb, u32 offset, u32 len)
{
	xroce_count(&port->dev->hca, port->num, dispatch(run, port, flow, skb, offset, len));
}

/* Sets @error to the counter for a packet that fails. */
static bool intact(struct sk_buff *skb, enum xroce_counter *error)
{
	u32 headers = sizeof(struct udphdr) + XROCE_BTH_LEN;

	*error = XROCE_RX_MALFORMED;
	if (skb->len < headers + XROCE_ICRC_LEN || !pskb_may_pull(skb, headers))
		return false;
	*error = XROCE_RX_BAD_ICRC;
	return xroce_icrc_ok(skb);
}

int xroce_receive_udp(struct sock *sk, struct sk_buff *skb)
{
	u32 offset = sizeof(struct udphdr);
	enum xroce_counter error;
	struct xroce_port *port;
	struct xroce_flow flow;
	struct xroce_run run;

	xroce_frame_flow(skb, &flow);
	flow.ifindex = xroce_flow_is_ipv4(&flow) ? 0 : IP6CB(skb)->iif;
	port = xroce_address_find(sock_net(sk), &flow);
	/* A port without an interface may belong to a device that is being freed. */
	if (!port || !rcu_access_pointer(port->netdev)) {
		kfree_skb_reason(skb, SKB_DROP_REASON_NO_SOCKET);
		return 0;
	}
	if (!intact(skb, &error)) {
		xroce_count(&port->dev->hca, port->num, error);
		kfree_skb(skb);
		return 0;
	}

	xroce_run_begin(&run);
	xroce_receive(&run, port, &flow, skb, offset, skb->len - offset - XROCE_ICRC_LEN);
	consume_skb(skb);
	xroce_run_finish(&run);
	return 0;
}
