// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/moduleparam.h>
#include <net/ip.h>

#include "net/address.h"
#include "net/backup.h"
#include "net/receive.h"
#include "net/routing.h"
#include "net/tentative.h"
#include "net/transmit.h"

static bool local_shortcut __read_mostly = true;
module_param(local_shortcut, bool, 0644);
MODULE_PARM_DESC(local_shortcut,
		 "Deliver within a namespace directly (default), not through lo where tcpdump sees it");

static bool deliver_locally(struct xroce_run *run, struct xroce_port *port, struct net *net,
			    struct xroce_batch *batch)
{
	struct xroce_flow flow = batch->flow;
	struct xroce_port *peer;
	struct sk_buff *skb;

	peer = READ_ONCE(local_shortcut) ? xroce_address_find(net, &flow) : NULL;
	if (!peer || !rcu_access_pointer(peer->netdev))
		return false;

	while ((skb = __skb_dequeue(&batch->packets))) {
		xroce_count(&port->dev->hca, port->num, XROCE_TX_SENT);
		xroce_receive(run, peer, &flow, skb, 0, ALIGN(skb->len, 4));
		consume_skb(skb);
	}
	return true;
}

static enum xroce_counter send_packet(struct net *net, struct dst_entry *dst,
				      const struct xroce_batch *batch, struct sk_buff *skb)
{
	const struct xroce_flow *flow = &batch->flow;
	int verdict;

	if (xroce_frame(skb, flow)) {
		kfree_skb(skb);
		return XROCE_TX_QUEUE_FULL;
	}
	if (skb->len > dst_mtu(dst)) {
		kfree_skb_reason(skb, SKB_DROP_REASON_PKT_TOO_BIG);
		return XROCE_TX_TOO_LONG;
	}

	skb_dst_set_noref(skb, dst);
	skb->priority = rt_tos2priority(flow->traffic_class);
	if (batch->tentative && xroce_peer_is_unresolved(dst, flow))
		verdict = xroce_broadcast_frame(dst->dev, xroce_flow_is_ipv4(flow), skb);
	else if (IS_ENABLED(CONFIG_IPV6) && !xroce_flow_is_ipv4(flow))
		verdict = ip6_local_out(net, NULL, skb);
	else
		verdict = ip_local_out(net, NULL, skb);

	if (verdict == NET_XMIT_DROP)
		return XROCE_TX_QUEUE_FULL;
	return net_xmit_eval(verdict) ? XROCE_TX_NO_PATH : XROCE_TX_SENT;
}

static int send_batch(struct xroce_run *run, struct xroce_dev *dev, struct xroce_batch *batch,
		      struct xroce_label refused[XROCE_BATCH])
{
	struct xroce_port *port = xroce_dev_port(dev, batch->flow.port);
	struct net_device *netdev = xroce_port_live_netdev(port);
	struct dst_entry *dst = NULL;
	struct net *net = NULL;
	struct sk_buff *skb;
	int num_refused = 0;

	if (netdev) {
		net = dev_net(netdev);
		if (deliver_locally(run, port, net, batch))
			return 0;
		dst = xroce_route_cached(port, net, &batch->flow);
	}

	while ((skb = __skb_dequeue(&batch->packets))) {
		enum xroce_counter fate = dst ? XROCE_TX_QUEUE_FULL : XROCE_TX_NO_PATH;

		refused[num_refused] = *xroce_packet_label(skb);
		/* What follows a refused packet would only arrive out of order. */
		if (dst && !num_refused)
			fate = send_packet(net, dst, batch, skb);
		else
			kfree_skb(skb);
		num_refused += fate == XROCE_TX_QUEUE_FULL;
		xroce_count(&dev->hca, port->num, fate);
	}
	return batch->tentative ? 0 : num_refused;
}

/* Which path works is not known here, and the receiver ignores a repeated message. */
static void disconnect_by_both_paths(struct xroce_run *run, struct xroce_dev *dev,
				     struct xroce_batch *batch, struct xroce_label *refused)
{
	const struct xroce_flow *backup = xroce_backup_for_disconnect(dev, batch);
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
	send_batch(run, dev, &copy, refused);
}

int xroce_transmit(struct xroce_run *run, struct xroce_runner *runner, struct xroce_batch *batch,
		   struct xroce_label refused[XROCE_BATCH])
{
	if (runner->qp.type == IB_QPT_GSI)
		disconnect_by_both_paths(run, runner->dev, batch, refused);
	return send_batch(run, runner->dev, batch, refused);
}
