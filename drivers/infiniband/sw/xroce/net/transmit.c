// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/moduleparam.h>
#include <net/ip.h>

#include "net/address.h"
#include "net/backup.h"
#include "net/receive.h"
#include "net/routing.h"
#include "net/tentative.h"
#include "net/transmit.h"
#include "object/trace.h"

static bool local_shortcut __read_mostly = true;
module_param(local_shortcut, bool, 0644);
MODULE_PARM_DESC(local_shortcut,
		 "Deliver within a namespace directly (default), not through lo where tcpdump sees it");

/* How the packets of one flow leave: for a port on this host, by a route, or not at all. */
struct way {
	struct xroce_run *run;
	struct xroce_dev *dev;
	struct xroce_runner *sender;	/* NULL if a late packet has outlived it */
	u32 qpn;
	const struct xroce_flow *flow;
	bool tentative;

	struct net *net;
	struct xroce_port *peer;
	struct xroce_flow arrival;	/* as @peer sees it */
	struct dst_entry *dst;
};

static void find_way(struct way *way)
{
	struct xroce_port *port = xroce_dev_port(way->dev, way->flow->port), *peer;
	struct net_device *netdev = xroce_port_live_netdev(port);

	if (!netdev)
		return;
	way->net = dev_net(netdev);
	way->arrival = *way->flow;
	peer = READ_ONCE(local_shortcut) ? xroce_address_find(way->net, &way->arrival) : NULL;
	if (peer && rcu_access_pointer(peer->netdev))
		way->peer = peer;
	else
		way->dst = xroce_route_cached(port, way->net, way->flow);
}

static void count(const struct way *way, enum xroce_counter counter)
{
	xroce_count(&way->dev->hca, way->flow->port, counter, 1);
	if (way->sender)
		xroce_qp_tally(&way->sender->qp, counter, 1);
}

static void account(const struct way *way, struct xroce_stamp stamp, u32 len,
		    enum xroce_counter fate)
{
	struct xroce_hca *hca = &way->dev->hca;

	len = ALIGN(len, 4) + XROCE_ICRC_LEN;
	trace_xroce_send(hca, way->flow, way->qpn, stamp, len, fate);
	xroce_count(hca, way->flow->port, fate, 1);
	if (way->sender)
		xroce_qp_tally_packet(&way->sender->qp, fate, len);
	if (fate != XROCE_TX_SENT)
		return;
	xroce_count(hca, way->flow->port, XROCE_BYTES_SENT, len);
	if (!xroce_address_is_unicast(&way->flow->daddr))
		count(way, XROCE_MULTICAST_SENT);
}

static enum xroce_counter drop(const struct way *way, struct sk_buff *skb, enum xroce_counter fate)
{
	account(way, *xroce_packet_stamp(skb), skb->len, fate);
	kfree_skb(skb);
	return fate;
}

/* In a copy of the payload, which may be the sender's own memory. */
static int damage(struct sk_buff *skb)
{
	if (skb_linearize(skb))
		return -ENOMEM;
	skb->data[skb->len - XROCE_ICRC_LEN - 1] ^= 1;
	return 0;
}

static enum xroce_counter send_by_ip(const struct way *way, struct sk_buff *skb, bool damaged)
{
	const struct xroce_flow *flow = way->flow;
	struct dst_entry *dst = way->dst;
	int verdict;

	if (xroce_frame(skb, flow) || (damaged && damage(skb))) {
		kfree_skb_reason(skb, SKB_DROP_REASON_NOMEM);
		return XROCE_TX_NO_MEMORY;
	}
	if (skb->len > dst_mtu(dst)) {
		kfree_skb_reason(skb, SKB_DROP_REASON_PKT_TOO_BIG);
		return XROCE_TX_TOO_LONG;
	}

	skb_dst_set_noref(skb, dst);
	skb->priority = rt_tos2priority(flow->traffic_class);
	if (way->tentative && xroce_peer_is_unresolved(dst, flow))
		verdict = xroce_broadcast_frame(dst->dev, xroce_flow_is_ipv4(flow), skb);
	else if (IS_ENABLED(CONFIG_IPV6) && !xroce_flow_is_ipv4(flow))
		verdict = ip6_local_out(way->net, NULL, skb);
	else
		verdict = ip_local_out(way->net, NULL, skb);

	if (verdict == NET_XMIT_DROP)
		return XROCE_TX_QUEUE_FULL;
	if (verdict == -EPERM)
		return XROCE_TX_FILTERED;
	return net_xmit_eval(verdict) ? XROCE_TX_NO_PATH : XROCE_TX_SENT;
}

static enum xroce_counter send_packet(const struct way *way, struct sk_buff *skb, bool damaged)
{
	struct xroce_stamp stamp = *xroce_packet_stamp(skb);
	enum xroce_counter fate;
	u32 len = skb->len;

	if (way->peer) {
		account(way, stamp, len, XROCE_TX_SENT);
		if (damaged)
			xroce_receive_damaged(way->peer, &way->arrival, ALIGN(len, 4));
		else
			xroce_receive(way->run, way->peer, &way->arrival, skb, 0, ALIGN(len, 4));
		consume_skb(skb);
		return XROCE_TX_SENT;
	}
	if (!way->dst)
		return drop(way, skb, XROCE_TX_NO_PATH);

	fate = send_by_ip(way, skb, damaged);
	account(way, stamp, len, fate);
	return fate;
}

static enum xroce_counter send_among_faults(const struct way *way, struct sk_buff *skb)
{
	struct xroce_late_packet late = { *way->flow, way->qpn, .tentative = way->tentative };
	enum xroce_action action;
	struct sk_buff *copy;
	u32 delay;

	action = xroce_faults_pick(&way->dev->faults, way->flow, way->qpn, false, &delay);
	if (action)
		count(way, XROCE_INJECTED_FAULTS);

	switch (action) {
	case XROCE_ACTION_NONE:
	case XROCE_ACTION_CORRUPT:
		return send_packet(way, skb, action);
	case XROCE_ACTION_DUPLICATE:
		copy = skb_copy(skb, GFP_ATOMIC | __GFP_NOWARN);
		if (copy)
			send_packet(way, copy, false);
		return send_packet(way, skb, false);
	case XROCE_ACTION_DELAY:
		if (!xroce_delay(&way->dev->delayed, &late, skb, 0, skb->len, delay))
			break;
		consume_skb(skb);
		return XROCE_TX_SENT;
	default:
		break;
	}
	return drop(way, skb, XROCE_TX_INJECTED_DROP);
}

static int send_batch(struct xroce_run *run, struct xroce_runner *runner, struct xroce_batch *batch,
		      struct xroce_stamp refused[XROCE_BATCH])
{
	struct way way = {
		.run = run,
		.dev = runner->dev,
		.sender = runner,
		.qpn = xroce_runner_qpn(runner),
		.flow = &batch->flow,
		.tentative = batch->tentative,
	};
	enum xroce_counter fate = XROCE_TX_SENT;
	struct sk_buff *skb;
	int num_refused = 0;

	find_way(&way);
	while ((skb = __skb_dequeue(&batch->packets))) {
		refused[num_refused] = *xroce_packet_stamp(skb);
		/* What follows a refused packet would only arrive out of order. */
		if (num_refused)
			drop(&way, skb, fate);
		else if (xroce_faults_any(&way.dev->faults) && (way.peer || way.dst))
			fate = send_among_faults(&way, skb);
		else
			fate = send_packet(&way, skb, false);
		num_refused += fate == XROCE_TX_QUEUE_FULL || fate == XROCE_TX_NO_MEMORY;
	}
	return batch->tentative ? 0 : num_refused;
}

void xroce_transmit_late(struct xroce_run *run, struct xroce_dev *dev,
			 struct xroce_late_packet *late)
{
	struct way way = {
		.run = run,
		.dev = dev,
		.sender = xroce_runner_find(xroce_dev_port(dev, late->flow.port), late->qpn),
		.qpn = late->qpn,
		.flow = &late->flow,
		.tentative = late->tentative,
	};

	find_way(&way);
	send_packet(&way, late->skb, false);
	late->skb = NULL;
}

/* Which path works is not known here, and the receiver ignores a repeated message. */
static void disconnect_by_both_paths(struct xroce_run *run, struct xroce_runner *runner,
				     struct xroce_batch *batch, struct xroce_stamp *refused)
{
	const struct xroce_flow *backup = xroce_backup_for_disconnect(runner->dev, batch);
	struct xroce_batch copy = { .tentative = true };
	struct sk_buff *skb;

	if (!backup)
		return;
	batch->tentative = true;
	skb = skb_copy(skb_peek(&batch->packets), GFP_ATOMIC);
	if (!skb)
		return;

	copy.flow = *backup;
	copy.flow.sport = batch->flow.sport;
	__skb_queue_head_init(&copy.packets);
	__skb_queue_tail(&copy.packets, skb);
	send_batch(run, runner, &copy, refused);
}

int xroce_transmit(struct xroce_run *run, struct xroce_runner *runner, struct xroce_batch *batch,
		   struct xroce_stamp refused[XROCE_BATCH])
{
	if (runner->qp.type == IB_QPT_GSI)
		disconnect_by_both_paths(run, runner, batch, refused);
	return send_batch(run, runner, batch, refused);
}
