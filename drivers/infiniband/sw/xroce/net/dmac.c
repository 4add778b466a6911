// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/etherdevice.h>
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

void xroce_restore_dmac(struct dst_entry *dst, const struct xroce_flow *flow, const u8 *mac)
{
	struct neighbour *neighbour = next_hop(dst, flow);

	if (!neighbour)
		return;

	write_lock_bh(&neighbour->lock);
	if (!(neighbour->nud_state & NUD_VALID) && is_zero_ether_addr(neighbour->ha)) {
		write_seqlock(&neighbour->ha_lock);
		memcpy(neighbour->ha, mac, ETH_ALEN);
		write_sequnlock(&neighbour->ha_lock);
	}
	write_unlock_bh(&neighbour->lock);
	neigh_release(neighbour);
}
