// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/dst.h>

#include "net/dmac.h"

/* Under IPsec, this is the neighbour of the tunnel's far end, if there is a tunnel. */
static struct neighbour *next_hop(struct dst_entry *dst, const struct xroce_flow *flow)
{
	return dst_neigh_lookup(dst, &flow->daddr.s6_addr32[xroce_flow_is_ipv4(flow) ? 3 : 0]);
}

bool xroce_dmac_is_known(struct dst_entry *dst, const struct xroce_flow *flow)
{
	struct neighbour *neighbour = next_hop(dst, flow);
	bool known;

	if (!neighbour)
		return false;
	known = READ_ONCE(neighbour->nud_state) & NUD_VALID;
	neigh_release(neighbour);
	return known;
}

static void fill_in(struct neighbour *neighbour, const u8 *mac)
{
	write_lock_bh(&neighbour->lock);
	if (!(neighbour->nud_state & NUD_VALID) && is_zero_ether_addr(neighbour->ha)) {
		write_seqlock(&neighbour->ha_lock);
		memcpy(neighbour->ha, mac, ETH_ALEN);
		write_sequnlock(&neighbour->ha_lock);
	}
	write_unlock_bh(&neighbour->lock);
}

static void keep(struct xroce_dmac *known, struct neighbour *neighbour, bool validate)
{
	if (READ_ONCE(neighbour->nud_state) & NUD_VALID) {
		known->ifindex = neighbour->dev->ifindex;
		neigh_ha_snapshot((char *)known->mac, neighbour, neighbour->dev);
	} else if (known->ifindex == neighbour->dev->ifindex) {
		fill_in(neighbour, known->mac);
		if (validate)
			neigh_update(neighbour, known->mac, NUD_STALE, 0, 0);
	}
}

void xroce_dmac_keep(struct xroce_dmac *known, struct dst_entry *dst, const struct xroce_flow *flow,
		     bool validate)
{
	struct neighbour *neighbour = next_hop(dst, flow);

	if (!neighbour)
		return;
	if (neighbour->dev->addr_len == ETH_ALEN)
		keep(known, neighbour, validate);
	neigh_release(neighbour);
}
