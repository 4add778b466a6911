// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/moduleparam.h>
#include <net/ip.h>

#include "net/address.h"
#include "net/backup.h"
#include "net/cpu.h"
#include "net/dmac.h"
#include "net/receive.h"
#include "net/routing.h"
#include "net/transmit.h"
#include "net/udp_gso.h"
#include "net/vlan.h"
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

	struct net_device *netdev;	/* the port's */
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
	way->netdev = netdev;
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
		xroce_qp_count_own(&way->sender->qp, counter, 1);
}

static void account(const struct way *way, const struct xroce_tx_desc *descs, u32 n,
		    enum xroce_counter fate)
{
	struct xroce_hca *hca = &way->dev->hca;
	u32 i, len, total = 0;

	for (i = 0; i < n; i++) {
		len = xroce_framed_len(&descs[i]);
		total += len;
		trace_xroce_send(hca, way->flow, way->qpn, descs[i].psn, descs[i].opcode, len,
				 fate);
		if (way->sender)
			xroce_qp_count_packet(&way->sender->qp, fate, len);
	}
	xroce_count(hca, way->flow->port, fate, n);
	if (fate != XROCE_TX_SENT)
		return;
	xroce_count(hca, way->flow->port, XROCE_BYTES_SENT, total);
	if (!xroce_address_is_unicast(&way->flow->daddr))
		count(way, XROCE_MULTICAST_SENT);
}

static enum xroce_counter send_by_ip(const struct way *way, const struct xroce_tx_desc *descs,
				     u32 n, bool damaged)
{
	const struct xroce_flow *flow = way->flow;
	struct dst_entry *dst = way->dst;
	struct sk_buff *skb = NULL;
	int verdict;

	if (xroce_outer_len(flow) + xroce_framed_len(descs) > dst_mtu(dst))
		return XROCE_TX_TOO_LONG;
	if (!damaged)
		skb = xroce_frame(descs, n, flow, &xroce_cpu_context()->pool);
	/* When memory is short, the stock's large blocks are the first to run out. */
	if (!skb && n == 1)
		skb = xroce_frame(descs, n, flow, NULL);
	if (!skb)
		return XROCE_TX_NO_MEMORY;
	if (damaged)
		skb->data[skb->len - XROCE_ICRC_LEN - 1] ^= 1;

	skb_dst_set_noref(skb, dst);
	skb->priority = xroce_skb_priority(flow, dst->dev != way->netdev);
	if (IS_ENABLED(CONFIG_IPV6) && !xroce_flow_is_ipv4(flow))
		verdict = ip6_local_out(way->net, NULL, skb);
	else
		verdict = ip_local_out(way->net, NULL, skb);

	if (verdict == NET_XMIT_DROP)
		return XROCE_TX_QUEUE_FULL;
	if (verdict == -EPERM)
		return XROCE_TX_FILTERED;
	return net_xmit_eval(verdict) ? XROCE_TX_NO_PATH : XROCE_TX_SENT;
}

static enum xroce_counter send_packet(const struct way *way, const struct xroce_tx_desc *desc,
				      bool damaged)
{
	enum xroce_counter fate = XROCE_TX_SENT;

	if (!way->peer)
		fate = way->dst ? send_by_ip(way, desc, 1, damaged) : XROCE_TX_NO_PATH;
	account(way, desc, 1, fate);
	if (way->peer && damaged)
		xroce_receive_damaged(way->peer, &way->arrival, xroce_padded_len(&desc->bytes));
	else if (way->peer)
		xroce_receive(way->run, way->peer, &way->arrival, &desc->bytes);
	return fate;
}

static noinline_for_stack enum xroce_counter send_among_faults(const struct way *way,
							       const struct xroce_tx_desc *desc)
{
	struct xroce_late_packet late = { *way->flow, way->qpn, false, *desc };
	enum xroce_action action;
	u32 delay;

	action = xroce_inject_pick(&way->dev->rules, way->flow, way->qpn, false, &delay);
	if (action)
		count(way, XROCE_INJECTED_FAULTS);

	switch (action) {
	case XROCE_ACTION_NONE:
	case XROCE_ACTION_CORRUPT:
		return send_packet(way, desc, action);
	case XROCE_ACTION_DUPLICATE:
		send_packet(way, desc, false);
		return send_packet(way, desc, false);
	case XROCE_ACTION_DELAY:
		if (xroce_delay(&way->dev->delayed, &late, delay))
			return XROCE_TX_SENT;
		break;
	default:
		break;
	}
	account(way, desc, 1, XROCE_TX_INJECTED_DROP);
	return XROCE_TX_INJECTED_DROP;
}

static u32 gso_count(const struct way *way, const struct xroce_tx_desc *descs, u32 left)
{
	struct net_device *netdev = way->dst ? way->dst->dev : NULL;
	u32 size;

	if (left == 1 || !netdev || xroce_inject_rules_any(&way->dev->rules) ||
	    !xroce_gso_allowed(netdev) ||
	    (netdev != way->netdev && !xroce_gso_allowed(way->netdev)))
		return 1;
	size = min3(READ_ONCE(netdev->gso_max_size), READ_ONCE(netdev->gso_ipv4_max_size),
		    GSO_LEGACY_MAX_SIZE);
	return xroce_gso_count(descs, min_t(u32, left, READ_ONCE(netdev->gso_max_segs)),
			       size - min_t(u32, size, MAX_HEADER + XROCE_MAX_OUTER_LEN));
}

/* Sends the first of @n packets or a train of them, and sets @n to how many that was. */
static enum xroce_counter send_some(const struct way *way, const struct xroce_tx_desc *descs,
				    u32 *n)
{
	enum xroce_counter fate;

	*n = gso_count(way, descs, *n);
	if (*n > 1) {
		fate = send_by_ip(way, descs, *n, false);
		if (fate != XROCE_TX_NO_MEMORY && fate != XROCE_TX_TOO_LONG) {
			account(way, descs, *n, fate);
			return fate;
		}
		*n = 1;
	}
	if (xroce_inject_rules_any(&way->dev->rules) && (way->peer || way->dst))
		return send_among_faults(way, descs);
	return send_packet(way, descs, false);
}

static u32 send_batch(struct xroce_run *run, struct xroce_runner *runner,
		      const struct xroce_batch *batch, const struct xroce_flow *flow,
		      bool standby)
{
	struct way way = {
		.run = run,
		.dev = runner->dev,
		.sender = runner,
		.qpn = xroce_runner_qpn(runner),
		.flow = flow,
	};
	enum xroce_counter fate;
	u8 mac[ETH_ALEN];
	u32 done, n;

	find_way(&way);
	if (standby && way.dst && xroce_backup_known_mac(way.dev, &flow->daddr, mac))
		xroce_restore_dmac(way.dst, flow, mac);
	for (done = 0; done < batch->count; done += n) {
		n = batch->count - done;
		fate = send_some(&way, &batch->descs[done], &n);
		if (fate != XROCE_TX_QUEUE_FULL && fate != XROCE_TX_NO_MEMORY)
			continue;
		/* What follows a refused packet would only arrive out of order. */
		account(&way, &batch->descs[done + n], batch->count - done - n, fate);
		break;
	}
	return standby ? batch->count : done;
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
	};

	find_way(&way);
	send_packet(&way, &late->desc, false);
}

u32 xroce_transmit(struct xroce_run *run, struct xroce_runner *runner,
		   const struct xroce_batch *batch)
{
	const struct xroce_flow *backup = NULL;

	if (runner->qp.type == IB_QPT_GSI)
		backup = xroce_backup_for_disconnect(runner->dev, batch);
	/* Which path works is not known here, and the receiver ignores a repeated message. */
	if (backup) {
		struct xroce_flow flow = *backup;

		flow.sport = batch->flow.sport;
		flow.sl = batch->flow.sl;
		send_batch(run, runner, batch, &flow, true);
	}
	return send_batch(run, runner, batch, &batch->flow, batch->standby || backup);
}
