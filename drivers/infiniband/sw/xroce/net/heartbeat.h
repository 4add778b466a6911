/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sends and answers heartbeats. Everything here runs within a run. */
#ifndef XROCE_NET_HEARTBEAT_H
#define XROCE_NET_HEARTBEAT_H

#include "net/peer.h"
#include "net/rx.h"

/* Has the peer's association judge its paths, and sends the heartbeats that are due. */
void xroce_heartbeats_send(struct xroce_run *run, struct xroce_net_peer *peer);
/* Takes a heartbeat or an echo, and returns the receive counter that it belongs to. */
enum xroce_counter xroce_heartbeat_receive(const struct xroce_rx *rx,
					   const struct xroce_packet *pkt);

#endif
