// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/address.h"
#include "net/backup.h"
#include "net/detour.h"
#include "net/peer.h"

/* Returns the slot that the datagram takes. */
static u32 redirect(struct xroce_association *association, struct xroce_batch *batch, u64 now)
{
	const struct xroce_tx_desc *desc = batch->descs;
	u32 payload = desc->bytes.len - xroce_header_len(desc->opcode), slot;
	enum ib_mtu mtu = ib_mtu_int_to_enum(roundup_pow_of_two(payload ?: 1));

	spin_lock(&association->lock);
	association->needed_at = now;
	association->mtu = max(association->mtu, mtu);
	slot = xroce_association_detour(association, mtu);
	if (slot != XROCE_HOME_SLOT) {
		xroce_flow_set_path(&batch->flow, &association->slots[slot].flow);
		xroce_header_make_detour(batch->buffer, association->peer_number);
	}
	spin_unlock(&association->lock);
	return slot;
}

void xroce_detour_send(struct xroce_dev *dev, struct xroce_batch *batch, u64 now)
{
	struct xroce_net_peer *peer;
	u32 slot;

	if (batch->descs[0].opcode == XROCE_OPCODE_CNP ||
	    !xroce_address_is_unicast(&batch->flow.daddr) || !xroce_backup_find(dev, &batch->flow))
		return;
	peer = xroce_peer_get(dev, &batch->flow, now);
	if (!peer)
		return;
	slot = redirect(&peer->association, batch, now);
	if (xroce_association_use(&peer->association, slot, now))
		xroce_peer_update(peer, now);
}

bool xroce_detour_receive(struct xroce_dev *dev, const struct xroce_packet *pkt,
			  struct xroce_flow *flow)
{
	struct xroce_net_peer *peer = xroce_table_find(&dev->peers.numbers, pkt->hdr.psn);
	const struct xroce_flow *home;

	if (!peer || xroce_association_find(&peer->association, pkt->flow) <= XROCE_HOME_SLOT)
		return false;
	home = xroce_home(&peer->association);
	*flow = *pkt->flow;
	spin_lock(&peer->association.lock);
	xroce_flow_set_way_back(flow, home);
	flow->vlan_id = home->vlan_id;
	spin_unlock(&peer->association.lock);
	return true;
}
