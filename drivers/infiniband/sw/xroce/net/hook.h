/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Lets a higher layer decide what becomes of a device's packets, as fault injection does. Without
 * a hook, each direction pays one load per packet.
 */
#ifndef XROCE_NET_HOOK_H
#define XROCE_NET_HOOK_H

#include "object/counter.h"

struct xroce_packet;
struct xroce_rx;
struct xroce_tx;
struct xroce_tx_desc;

/* Both run within a run. Each owns its packet: it passes it on, or accounts for its loss. */
struct xroce_packet_hook {
	/* Stands in for xroce_tx_packet(), for a packet that has a way out. It turns GSO off. */
	enum xroce_counter (*tx)(const struct xroce_tx *tx, const struct xroce_tx_desc *desc);
	/* Stands in for xroce_rx_deliver(). */
	void (*rx)(const struct xroce_rx *rx, const struct xroce_packet *pkt);
};

#endif
