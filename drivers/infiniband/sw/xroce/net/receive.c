// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/address.h"
#include "net/multicast.h"
#include "net/receive.h"

#define PKEY_BASE	GENMASK(14, 0)

/* The packet counts once: as accepted if any member takes it. */
static enum xroce_counter fan_out(struct xroce_run *run, const struct xroce_group *group,
				  const struct xroce_packet *pkt)
{
	enum xroce_counter verdict = XROCE_RX_NO_QP, own;
	const struct xroce_member *member;

	if (pkt->hdr.dest_qpn != XROCE_MULTICAST_QPN)
		return verdict;
	list_for_each_entry_rcu(member, &group->members, link) {
		own = xroce_runner_receive(member->runner, run, pkt);
		if (verdict != XROCE_RX_ACCEPTED)
			verdict = own;
	}
	return verdict;
}

static enum xroce_counter dispatch(struct xroce_run *run, struct xroce_port *port,
				   const struct xroce_group *group, const struct xroce_flow *flow,
				   const struct sk_buff *skb, u32 offset, u32 len)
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

	pkt.flow = flow;
	if (group)
		return fan_out(run, group, &pkt);
	runner = xroce_runner_find(port, pkt.hdr.dest_qpn);
	return runner ? xroce_runner_receive(runner, run, &pkt) : XROCE_RX_NO_QP;
}

void xroce_receive(struct xroce_run *run, struct xroce_port *port, const struct xroce_flow *flow,
		   const struct sk_buff *skb, u32 offset, u32 len)
{
	xroce_count(&port->dev->hca, port->num, dispatch(run, port, NULL, flow, skb, offset, len));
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

/* Returns whether the packet was for a port at all. */
static bool receive_framed(struct xroce_run *run, struct xroce_port *port,
			   const struct xroce_group *group, const struct xroce_flow *flow,
			   struct sk_buff *skb)
{
	u32 offset = sizeof(struct udphdr);
	enum xroce_counter verdict;

	/* A port without an interface may belong to a device that is being freed. */
	if (!port || !rcu_access_pointer(port->netdev))
		return false;
	if (intact(skb, &verdict))
		verdict = dispatch(run, port, group, flow, skb, offset,
				   skb->len - offset - XROCE_ICRC_LEN);
	xroce_count(&port->dev->hca, port->num, verdict);
	return true;
}

int xroce_receive_udp(struct sock *sk, struct sk_buff *skb)
{
	const struct net *net = sock_net(sk);
	struct xroce_group *group = NULL;
	struct xroce_flow flow;
	struct xroce_run run;
	bool ours = false;

	xroce_frame_flow(skb, &flow);
	flow.ifindex = xroce_flow_is_ipv4(&flow) ? IPCB(skb)->iif : IP6CB(skb)->iif;

	xroce_run_begin(&run);
	if (xroce_address_is_unicast(&flow.daddr))
		ours = receive_framed(&run, xroce_address_find(net, &flow), NULL, &flow, skb);
	else
		while ((group = xroce_group_next(group, net, &flow)))
			ours |= receive_framed(&run, xroce_dev_port(group->dev, flow.port), group,
					       &flow, skb);
	kfree_skb_reason(skb, ours ? SKB_CONSUMED : SKB_DROP_REASON_NO_SOCKET);
	xroce_run_finish(&run);
	return 0;
}
