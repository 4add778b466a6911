// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/sch_generic.h>

#include "net/udp_gso.h"

/* A capture, on either end of a veth pair, could not decode a GSO packet as RoCE. */
static bool is_captured(struct net_device *netdev)
{
	const struct net_device_ops *ops = netdev->netdev_ops;
	struct net_device *peer = ops->ndo_get_peer_dev ? ops->ndo_get_peer_dev(netdev) : NULL;

	return dev_nit_active(netdev) || (peer && dev_nit_active(peer));
}

/* A qdisc that shapes or drops, as netem and tbf do, is meant to do so packet by packet. */
static bool is_shaped(struct net_device *netdev)
{
	const struct netdev_queue *queue = netdev_get_tx_queue(netdev, 0);

	return rcu_dereference_bh(queue->qdisc)->enqueue &&
	       !(rcu_dereference_bh(queue->qdisc)->flags & TCQ_F_CAN_BYPASS);
}

/*
 * The ICRC covers the IPv4 ID. The kernel adds one to that for each segment, but a card that does
 * the segmenting need not.
 */
static bool segments_as_expected(const struct net_device *netdev, const struct xroce_flow *flow)
{
	if (!(netdev->features & NETIF_F_GSO_UDP_L4))
		return netdev->features & NETIF_F_GSO;
	return !netdev->dev.parent || !xroce_flow_is_ipv4(flow);
}

bool xroce_gso_allowed(struct net_device *netdev, const struct xroce_flow *flow)
{
	return segments_as_expected(netdev, flow) && !is_shaped(netdev) && !is_captured(netdev);
}
