// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/if_vlan.h>
#include <linux/indirect_call_wrapper.h>

#include "net/address.h"
#include "net/cpu.h"
#include "net/detour.h"
#include "net/heartbeat.h"
#include "net/hook.h"
#include "net/rx.h"
#include "object/trace.h"

#define PKEY_BASE	GENMASK(14, 0)

static enum xroce_counter receive_on_qp(struct xroce_runner *runner, struct xroce_run *run,
					const struct xroce_packet *pkt, xroce_receive_fn receive)
{
	enum xroce_counter verdict = XROCE_RX_BAD_STATE;

	spin_lock(&runner->lock);
	if (!runner->stopped) {
		xroce_runner_claim(runner, run);
		verdict = INDIRECT_CALL_1(receive, xroce_transport_receive, &runner->qp, pkt,
					  run->now);
	}
	xroce_qp_count_packet(&runner->qp, verdict, pkt->len + XROCE_ICRC_LEN);
	spin_unlock(&runner->lock);
	return verdict;
}

/* The port counts a multicast packet once, and as accepted if any member has taken it. */
static enum xroce_counter fan_out(struct xroce_run *run, const struct xroce_group *group,
				  const struct xroce_packet *pkt)
{
	enum xroce_counter verdict = XROCE_RX_NO_QP, own;
	const struct xroce_member *member;

	if (pkt->hdr.dest_qpn != XROCE_MULTICAST_QPN)
		return verdict;
	list_for_each_entry_rcu(member, &group->members, link) {
		own = receive_on_qp(member->runner, run, pkt, xroce_transport_receive);
		xroce_qp_count_own(&member->runner->qp, XROCE_MULTICAST_RECEIVED, 1);
		if (verdict != XROCE_RX_ACCEPTED)
			verdict = own;
	}
	return verdict;
}

void xroce_rx_account(const struct xroce_rx *rx, const struct xroce_header *hdr, u32 len,
		      enum xroce_counter verdict)
{
	struct xroce_hca *hca = &rx->port->dev->hca;

	xroce_count(hca, rx->port->num, verdict, 1);
	xroce_count(hca, rx->port->num, XROCE_BYTES_RECEIVED, len + XROCE_ICRC_LEN);
	if (rx->group)
		xroce_count(hca, rx->port->num, XROCE_MULTICAST_RECEIVED, 1);
	trace_xroce_receive(hca, rx->flow, hdr ? hdr->dest_qpn : 0, hdr ? hdr->psn : 0,
			    hdr ? hdr->opcode : 0, len + XROCE_ICRC_LEN, verdict);
}

static enum xroce_counter parse(struct xroce_packet *pkt, const struct xroce_bytes *bytes)
{
	int err = xroce_packet_parse(pkt, bytes);

	if (err == -EOPNOTSUPP)
		return XROCE_RX_BAD_OPCODE;
	if (err)
		return XROCE_RX_MALFORMED;
	return (pkt->hdr.pkey & PKEY_BASE) == PKEY_BASE ? XROCE_RX_ACCEPTED : XROCE_RX_BAD_PKEY;
}

static enum xroce_counter receive_on_port(struct xroce_port *port, struct xroce_run *run,
					  const struct xroce_packet *pkt, xroce_receive_fn receive)
{
	struct xroce_runner *runner = xroce_runner_find(port, pkt->hdr.dest_qpn);

	return runner ? receive_on_qp(runner, run, pkt, receive) : XROCE_RX_NO_QP;
}

static noinline_for_stack enum xroce_counter receive_detour(const struct xroce_rx *rx,
							    struct xroce_packet pkt,
							    xroce_receive_fn receive)
{
	struct xroce_dev *dev = rx->port->dev;
	struct xroce_flow flow;

	if (!xroce_detour_receive(dev, &pkt, &flow))
		return XROCE_RX_WRONG_PATH;
	pkt.flow = &flow;
	return receive_on_port(xroce_dev_port(dev, flow.port), rx->run, &pkt, receive);
}

void xroce_rx_deliver(const struct xroce_rx *rx, const struct xroce_packet *pkt,
		      xroce_receive_fn receive)
{
	enum xroce_counter verdict;

	if (unlikely(pkt->hdr.probe >= XROCE_PROBE_HEARTBEAT))
		verdict = xroce_heartbeat_receive(rx, pkt);
	else if (rx->group)
		verdict = fan_out(rx->run, rx->group, pkt);
	else if (unlikely(xroce_is_detour(&pkt->hdr)))
		verdict = receive_detour(rx, *pkt, receive);
	else
		verdict = receive_on_port(rx->port, rx->run, pkt, receive);
	xroce_rx_account(rx, &pkt->hdr, pkt->len, verdict);
}

bool xroce_rx_parse(const struct xroce_rx *rx, struct xroce_packet *pkt,
		    const struct xroce_bytes *bytes)
{
	enum xroce_counter verdict = XROCE_RX_PORT_DOWN;

	pkt->flow = rx->flow;
	if (xroce_port_live_netdev(rx->port))
		verdict = parse(pkt, bytes);
	if (verdict != XROCE_RX_ACCEPTED)
		xroce_rx_account(rx, NULL, xroce_padded_len(bytes), verdict);
	return verdict == XROCE_RX_ACCEPTED;
}

static void dispatch(const struct xroce_rx *rx, const struct xroce_bytes *bytes)
{
	const struct xroce_packet_hook *hook = READ_ONCE(rx->port->dev->hook);
	struct xroce_packet pkt;

	if (!xroce_rx_parse(rx, &pkt, bytes))
		return;
	if (unlikely(hook))
		hook->rx(rx, &pkt);
	else
		xroce_rx_deliver(rx, &pkt, xroce_transport_receive);
}

void xroce_rx_local(struct xroce_run *run, struct xroce_port *port, const struct xroce_flow *flow,
		    const struct xroce_bytes *bytes, bool bad_icrc)
{
	struct xroce_rx rx = { run, port, .flow = flow };

	if (bad_icrc)
		xroce_rx_account(&rx, NULL, xroce_padded_len(bytes), XROCE_RX_BAD_ICRC);
	else
		dispatch(&rx, bytes);
}

/* A port without an interface may belong to a device that is being freed. */
static bool is_attached(const struct xroce_port *port)
{
	return port && rcu_access_pointer(port->netdev);
}

/* Returns false if any segment had a bad length or a bad ICRC. */
static bool receive_framed(const struct xroce_rx *rx, const struct sk_buff *skb)
{
	u32 segment, count = xroce_frame_count(skb);
	u8 *buffer = xroce_cpu_context()->received;
	struct xroce_bytes bytes;
	bool intact = true;
	int err;

	for (segment = 0; segment < count; segment++) {
		err = xroce_unframe(skb, segment, &bytes, buffer);
		if (err)
			xroce_rx_account(rx, NULL, bytes.len,
					 err == -EILSEQ ? XROCE_RX_BAD_ICRC : XROCE_RX_MALFORMED);
		else
			dispatch(rx, &bytes);
		intact &= !err;
	}
	return intact;
}

/* A packet for an address that no port has is counted on the port by which it came in. */
static void receive_stray(struct net *net, const struct sk_buff *skb, struct xroce_flow *flow)
{
	struct net_device *netdev = dev_get_by_index_rcu(net, flow->ifindex);
	struct xroce_rx rx = { .flow = flow };
	u32 segment;

	if (netdev)
		rx.port = xroce_port_get(is_vlan_dev(netdev) ? vlan_dev_real_dev(netdev) : netdev);
	if (!rx.port)
		return;
	flow->port = rx.port->num;
	for (segment = 0; is_attached(rx.port) && segment < xroce_frame_count(skb); segment++)
		xroce_rx_account(&rx, NULL, xroce_frame_len(skb, segment) - XROCE_ICRC_LEN,
				 XROCE_RX_NO_ADDRESS);
	ib_device_put(&rx.port->dev->ibdev);
}

void xroce_rx_skb(struct xroce_run *run, struct net *net, struct sk_buff *skb)
{
	struct xroce_group *group = NULL;
	bool ours = false, intact = true;
	struct xroce_flow flow;
	struct xroce_rx rx = { run, .flow = &flow };

	xroce_frame_flow(skb, &flow);
	flow.ifindex = xroce_flow_is_ipv4(&flow) ? IPCB(skb)->iif : IP6CB(skb)->iif;

	if (xroce_address_is_unicast(&flow.daddr)) {
		rx.port = xroce_address_find(net, &flow);
		ours = is_attached(rx.port);
		intact = ours && receive_framed(&rx, skb);
	} else {
		while ((group = xroce_group_next(group, net, &flow))) {
			rx.port = xroce_dev_port(group->dev, flow.port);
			rx.group = group;
			if (!is_attached(rx.port))
				continue;
			ours = true;
			intact = receive_framed(&rx, skb);
		}
	}

	if (!ours) {
		receive_stray(net, skb, &flow);
		kfree_skb_reason(skb, SKB_DROP_REASON_NO_SOCKET);
	} else if (!intact) {
		kfree_skb(skb);
	} else {
		consume_skb(skb);
	}
}
