// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/ip.h>

#include "net/address.h"
#include "net/backup.h"
#include "net/discover.h"
#include "net/heartbeat.h"
#include "net/tx.h"

void xroce_heartbeats_send(struct xroce_run *run, struct xroce_net_peer *peer)
{
	struct xroce_association *association = &peer->association;
	struct xroce_heartbeat_packet packet;
	struct xroce_flow flow;
	int slot;

	xroce_association_tick(association, run->now);
	while ((slot = xroce_association_poll(association, &flow, &packet.body, run->now)) >= 0) {
		xroce_heartbeat_write(&packet, XROCE_PROBE_HEARTBEAT);
		xroce_association_sent(association, slot,
				       xroce_tx_alone(run, peer->dev, &flow, &packet.desc));
	}
}

/*
 * Makes the association that a heartbeat speaks of, if a rule covers it: a new connection may need
 * a standby path before this host has any QP for it. Only a peer that a rule names may ask for that
 * by another path than the home, or anyone could have heartbeats sent to a third address.
 */
static noinline_for_stack void meet(const struct xroce_rx *rx, const struct xroce_heartbeat *beat)
{
	struct net_device *netdev = rcu_dereference(rx->port->netdev);
	struct xroce_dev *dev = rx->port->dev;
	struct xroce_flow inbound = *rx->flow, home = {};
	const struct xroce_backup_rule *rule;
	const struct xroce_port *port;

	inbound.saddr = beat->home_saddr;
	inbound.daddr = beat->home_daddr;
	port = netdev && !inbound.netns ? xroce_address_find(dev_net(netdev), &inbound) : NULL;
	if (!port || port->dev != dev || !xroce_address_is_unicast(&inbound.saddr) ||
	    ipv6_addr_v4mapped(&inbound.saddr) != xroce_flow_is_ipv4(&inbound))
		return;
	xroce_flow_set_way_back(&home, &inbound);
	rule = xroce_backup_find(dev, &home);
	if (rule && (xroce_flows_opposite(&home, rx->flow) ||
		     xroce_flows_opposite(&rule->flow, rx->flow)))
		xroce_peer_get(dev, &home, rx->run->now);
}

static noinline_for_stack void answer(const struct xroce_rx *rx,
				      struct xroce_heartbeat_packet *packet)
{
	struct xroce_heartbeat *beat = &packet->body;
	struct xroce_flow flow = { .sport = rx->flow->sport, .hop_limit = IPDEFTTL };
	struct xroce_dev *dev = rx->port->dev;
	struct xroce_net_peer *peer = NULL;

	memset_after(beat, 0, alarm);
	meet(rx, beat);
	while ((peer = xroce_peer_next(dev, peer, &beat->home_daddr, &beat->home_saddr))) {
		xroce_association_answer(&peer->association, beat, rx->flow);
		if (beat->known) {
			xroce_own_addresses(peer, &beat->addresses);
			xroce_peer_update(peer, rx->run->now);
			break;
		}
	}
	xroce_flow_set_way_back(&flow, rx->flow);
	xroce_heartbeat_write(packet, XROCE_PROBE_ECHO);
	xroce_tx_alone(rx->run, dev, &flow, &packet->desc);
}

static bool take_echo(const struct xroce_rx *rx, const struct xroce_heartbeat *echo)
{
	struct xroce_net_peer *peer = NULL;
	struct xroce_dev *dev = rx->port->dev;
	u64 now = rx->run->now;

	while ((peer = xroce_peer_next(dev, peer, &echo->home_saddr, &echo->home_daddr))) {
		if (xroce_association_echo(&peer->association, echo, rx->flow, now)) {
			xroce_peer_update(peer, now);
			return true;
		}
	}
	return false;
}

enum xroce_counter xroce_heartbeat_receive(const struct xroce_rx *rx,
					   const struct xroce_packet *pkt)
{
	struct xroce_heartbeat_packet packet;

	if (rx->group || !xroce_address_is_unicast(&rx->flow->saddr) ||
	    !xroce_heartbeat_read(&packet.body, pkt))
		return XROCE_RX_MALFORMED;
	if (pkt->hdr.probe == XROCE_PROBE_ECHO)
		return take_echo(rx, &packet.body) ? XROCE_RX_BACKUP_PROBE : XROCE_RX_WRONG_PATH;
	answer(rx, &packet);
	return XROCE_RX_BACKUP_PROBE;
}
