// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/moduleparam.h>
#include <net/ip.h>

#include "net/address.h"
#include "net/cpu.h"
#include "net/detour.h"
#include "net/dmac.h"
#include "net/hook.h"
#include "net/routing.h"
#include "net/rx.h"
#include "net/tx.h"
#include "net/udp_gso.h"
#include "net/vlan.h"
#include "object/trace.h"

static bool local_shortcut __read_mostly = true;
module_param(local_shortcut, bool, 0644);
MODULE_PARM_DESC(local_shortcut,
		 "Deliver within a namespace directly (default), not through lo where tcpdump sees it");

void xroce_tx_route(struct xroce_tx *tx)
{
	struct xroce_port *port = xroce_dev_port(tx->dev, tx->flow->port), *peer;
	struct net_device *netdev = xroce_port_live_netdev(port);
	struct xroce_router router;

	if (!netdev || !xroce_router_init(&router, port, netdev, tx->flow))
		return;
	tx->netdev = netdev;
	tx->net = router.net;
	tx->peer_flow = *tx->flow;
	peer = READ_ONCE(local_shortcut) ? xroce_address_find(tx->net, &tx->peer_flow) : NULL;
	if (peer && rcu_access_pointer(peer->netdev))
		tx->peer = peer;
	else
		tx->dst = xroce_route_cached(&router, tx->flow);
}

void xroce_tx_count(const struct xroce_tx *tx, enum xroce_counter counter)
{
	xroce_count(&tx->dev->hca, tx->flow->port, counter, 1);
	if (tx->sender)
		xroce_qp_count_own(&tx->sender->qp, counter, 1);
}

void xroce_tx_account(const struct xroce_tx *tx, const struct xroce_tx_desc *descs, u32 n,
		      enum xroce_counter fate)
{
	struct xroce_hca *hca = &tx->dev->hca;
	u32 i, len, total = 0;

	for (i = 0; i < n; i++) {
		len = xroce_framed_len(&descs[i]);
		total += len;
		trace_xroce_send(hca, tx->flow, tx->qpn, descs[i].psn, descs[i].opcode, len, fate);
		if (tx->sender)
			xroce_qp_count_packet(&tx->sender->qp, fate, len);
	}
	xroce_count(hca, tx->flow->port, fate, n);
	if (fate != XROCE_TX_SENT)
		return;
	xroce_count(hca, tx->flow->port, XROCE_BYTES_SENT, total);
	if (!xroce_address_is_unicast(&tx->flow->daddr))
		xroce_tx_count(tx, XROCE_MULTICAST_SENT);
}

/* XPS picks a transmit queue by the sending CPU, and packets in two queues overtake each other. */
static void keep_to_one_queue(struct sk_buff *skb, u32 qpn)
{
#ifdef CONFIG_XPS
	skb->sender_cpu = qpn % nr_cpu_ids + 1;
#endif
}

static enum xroce_counter send_by_ip(const struct xroce_tx *tx, const struct xroce_tx_desc *descs,
				     u32 n, bool bad_icrc)
{
	const struct xroce_flow *flow = tx->flow;
	struct dst_entry *dst = tx->dst;
	struct sk_buff *skb = NULL;
	int verdict;

	if (xroce_outer_len(flow) + xroce_framed_len(descs) > dst_mtu(dst))
		return XROCE_TX_TOO_LONG;
	if (!bad_icrc)
		skb = xroce_frame(descs, n, flow, &xroce_cpu_context()->pool);
	/*
	 * When memory is short, the pool's large blocks run out first. A linear skb may still fit.
	 */
	if (!skb && n == 1)
		skb = xroce_frame(descs, n, flow, NULL);
	if (!skb)
		return XROCE_TX_NO_MEMORY;
	if (bad_icrc)
		skb->data[skb->len - XROCE_ICRC_LEN - 1] ^= 1;

	if (tx->owner)
		skb_set_owner_w(skb, tx->owner);
	keep_to_one_queue(skb, tx->qpn);
	skb_dst_set_noref(skb, dst);
	skb->priority = xroce_skb_priority(flow, dst->dev != tx->netdev);
	if (IS_ENABLED(CONFIG_IPV6) && !xroce_flow_is_ipv4(flow))
		verdict = ip6_local_out(tx->net, NULL, skb);
	else
		verdict = ip_local_out(tx->net, NULL, skb);

	if (verdict == NET_XMIT_DROP)
		return XROCE_TX_QUEUE_FULL;
	if (verdict == -EPERM)
		return XROCE_TX_FILTERED;
	return net_xmit_eval(verdict) ? XROCE_TX_NO_PATH : XROCE_TX_SENT;
}

enum xroce_counter xroce_tx_packet(const struct xroce_tx *tx, const struct xroce_tx_desc *desc,
				   bool bad_icrc)
{
	enum xroce_counter fate = XROCE_TX_SENT;

	if (!tx->peer)
		fate = tx->dst ? send_by_ip(tx, desc, 1, bad_icrc) : XROCE_TX_NO_PATH;
	xroce_tx_account(tx, desc, 1, fate);
	if (tx->peer)
		xroce_rx_local(tx->run, tx->peer, &tx->peer_flow, &desc->bytes, bad_icrc);
	return fate;
}

static u32 gso_count(const struct xroce_tx *tx, const struct xroce_tx_desc *descs, u32 left)
{
	struct net_device *netdev = tx->dst ? tx->dst->dev : NULL;
	u32 size;

	if (left == 1 || !netdev || !xroce_gso_allowed(netdev, tx->flow) ||
	    (netdev != tx->netdev && !xroce_gso_allowed(tx->netdev, tx->flow)))
		return 1;
	size = min3(READ_ONCE(netdev->gso_max_size), READ_ONCE(netdev->gso_ipv4_max_size),
		    GSO_LEGACY_MAX_SIZE);
	return xroce_gso_count(descs, min_t(u32, left, READ_ONCE(netdev->gso_max_segs)),
			       size - min_t(u32, size, MAX_HEADER + XROCE_MAX_OUTER_LEN));
}

/* Sends the first of *@n packets, or several as one GSO packet. Sets *@n to how many it took. */
static enum xroce_counter send_some(const struct xroce_tx *tx, const struct xroce_tx_desc *descs,
				    u32 *n)
{
	const struct xroce_packet_hook *hook = READ_ONCE(tx->dev->hook);
	enum xroce_counter fate;

	if (unlikely(hook) && (tx->peer || tx->dst)) {
		*n = 1;
		return hook->tx(tx, descs);
	}
	*n = gso_count(tx, descs, *n);
	if (*n > 1) {
		fate = send_by_ip(tx, descs, *n, false);
		if (fate != XROCE_TX_NO_MEMORY && fate != XROCE_TX_TOO_LONG) {
			xroce_tx_account(tx, descs, *n, fate);
			return fate;
		}
		*n = 1;
	}
	return xroce_tx_packet(tx, descs, false);
}

u32 xroce_tx_batch(struct xroce_run *run, struct xroce_runner *runner, struct xroce_batch *batch)
{
	struct xroce_tx tx = {
		.run = run,
		.dev = runner->dev,
		.sender = runner,
		.qpn = xroce_runner_qpn(runner),
		.flow = &batch->flow,
	};
	enum xroce_counter fate;
	u32 done, n;

	if (xroce_qp_is_datagram(&runner->qp))
		xroce_detour_send(tx.dev, batch, run->now);
	xroce_tx_route(&tx);
	/* Packets that wait for a neighbour are as good as lost, and must not hold others up. */
	if (tx.dst && xroce_dmac_is_known(tx.dst, tx.flow))
		tx.owner = runner->backlog.owner->sk;
	for (done = 0; done < batch->count; done += n) {
		n = batch->count - done;
		fate = send_some(&tx, &batch->descs[done], &n);
		if (fate != XROCE_TX_QUEUE_FULL && fate != XROCE_TX_NO_MEMORY)
			continue;
		/* The rest is refused too, since it would only arrive out of order. */
		xroce_tx_account(&tx, &batch->descs[done + n], batch->count - done - n, fate);
		break;
	}
	return done;
}

enum xroce_counter xroce_tx_alone(struct xroce_run *run, struct xroce_dev *dev,
				  const struct xroce_flow *flow, const struct xroce_tx_desc *desc)
{
	struct xroce_tx tx = { .run = run, .dev = dev, .flow = flow };
	u32 n = 1;

	xroce_tx_route(&tx);
	return send_some(&tx, desc, &n);
}
