// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "heartbeat.h"

static void tell_qp(struct sim_host *host)
{
	host->needs_poll |= xroce_backup_is_stale(&host->qp.backup);
}

void xroce_sim_back_up(struct sim_host *host)
{
	struct xroce_flow home = xroce_sim_flow(host->id, 1), standby = xroce_sim_flow(host->id, 2);
	struct xroce_association *association = &host->association;

	KUNIT_ASSERT_TRUE(host->test, xroce_backup_possible(&host->qp));
	local_bh_disable();
	if (!association->hca)
		xroce_association_init(association, &host->hca, &home);
	association->number = XROCE_FIRST_NUMBER;
	xroce_association_set_policy(association, true, false);
	xroce_association_offer(association, XROCE_NAMED_SLOT, &standby, 0);
	if (!host->qp.backup.association) {
		xroce_association_join(association, host->qp.path_mtu, false);
		xroce_backup_start(&host->qp, association);
	}
	local_bh_enable();
	host->needs_poll = true;
}

void xroce_sim_delete_backup(struct sim_host *host)
{
	if (!host->association.hca)
		return;
	local_bh_disable();
	xroce_association_set_policy(&host->association, false, false);
	local_bh_enable();
	tell_qp(host);
}

void xroce_sim_set_ports(struct sim_host *host, unsigned long live_ports)
{
	host->dead_ports = ~live_ports;
	local_bh_disable();
	if (host->association.hca)
		xroce_association_set_ports(&host->association, live_ports);
	host->needs_poll |= xroce_failover_ports_changed(&host->qp, live_ports);
	local_bh_enable();
}

u64 xroce_sim_heartbeat_deadline(struct sim_host *host, u64 now)
{
	u64 deadline;

	if (!host->association.hca)
		return XROCE_NEVER;
	spin_lock(&host->association.lock);
	deadline = xroce_association_deadline(&host->association, now);
	spin_unlock(&host->association.lock);
	return deadline;
}

void xroce_sim_heartbeat_tick(struct sim_host *host, u64 now)
{
	xroce_association_set_ports(&host->association, ~host->dead_ports);
	xroce_association_tick(&host->association, now);
	tell_qp(host);
}

bool xroce_sim_heartbeat_poll(struct sim_host *host, struct xroce_heartbeat_packet *packet,
			      struct xroce_flow *flow, u64 now)
{
	if (xroce_association_poll(&host->association, flow, &packet->body, now) < 0)
		return false;
	xroce_heartbeat_write(packet, XROCE_PROBE_HEARTBEAT);
	return true;
}

bool xroce_sim_heartbeat_receive(struct sim_host *host, const struct xroce_packet *pkt,
				 struct xroce_heartbeat_packet *echo, struct xroce_flow *flow,
				 u64 now)
{
	struct xroce_association *association = &host->association;

	if (!xroce_heartbeat_read(&echo->body, pkt))
		return false;
	if (pkt->hdr.probe == XROCE_PROBE_ECHO) {
		if (association->hca)
			xroce_association_echo(association, &echo->body, pkt->flow, now);
		tell_qp(host);
		return false;
	}
	if (association->hca)
		xroce_association_answer(association, &echo->body, pkt->flow);
	*flow = xroce_sim_flow(host->id, pkt->flow->port);
	xroce_heartbeat_write(echo, XROCE_PROBE_ECHO);
	return true;
}
