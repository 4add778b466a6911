/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The MAC address of a route's next hop, which is in its neighbour entry. */
#ifndef XROCE_NET_DMAC_H
#define XROCE_NET_DMAC_H

#include <linux/etherdevice.h>

#include "wire/frame.h"

/* What a path's neighbour entry has held. It starts zeroed. */
struct xroce_dmac {
	int ifindex;
	u8 mac[ETH_ALEN];
};

static inline void xroce_dmac_set(struct xroce_dmac *dmac, int ifindex, const u8 *mac)
{
	dmac->ifindex = ifindex;
	memcpy(dmac->mac, mac, ETH_ALEN);
}

/* Whether a packet can leave by @dst without waiting for ARP or ND. */
bool xroce_dmac_is_known(struct dst_entry *dst, const struct xroce_flow *flow);

/*
 * Copies the address of a valid neighbour entry to @known, or gives any other entry that address.
 *
 * rdma_cm reports UNREACHABLE when the neighbour entry of a connection's peer changes while it
 * holds another MAC address than the one that was resolved. A new entry holds zeros, so a failed
 * ARP or ND exchange would end the connection, whoever has started it.
 *
 * The RDMA core also wants a valid entry before it connects or makes an address handle. With
 * @validate, the entry becomes STALE, which is valid until Linux has tried it again.
 */
void xroce_dmac_keep(struct xroce_dmac *known, struct dst_entry *dst, const struct xroce_flow *flow,
		     bool validate);

#endif
