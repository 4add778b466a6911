/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Makes it safe to send on a path that may be dead.
 *
 * rdma_cm reports UNREACHABLE on a connection when the neighbour entry of its peer changes, and
 * holds another link address than the one that was resolved. An entry that Linux has had to
 * make anew holds zeros, so a search that fails is such a change. With the old address it is not.
 */
#ifndef XROCE_NET_DMAC_H
#define XROCE_NET_DMAC_H

#include "wire/frame.h"

/*
 * If the next hop of @dst has never answered, puts @mac in its entry. Linux still searches for
 * the neighbour before it sends anything there.
 */
void xroce_restore_dmac(struct dst_entry *dst, const struct xroce_flow *flow, const u8 *mac);

#endif
