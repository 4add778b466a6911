/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A datagram to a peer whose home path has failed takes a standby path, as a detour (see
 * wire/header.h), and is delivered as if it had come by the home path. That covers UD and the
 * connection manager, and so connecting and disconnecting. Everything here runs within a run.
 */
#ifndef XROCE_NET_DETOUR_H
#define XROCE_NET_DETOUR_H

#include "net/runner.h"

/* Changes the path and the header of the one datagram in @batch, if that needs a detour. */
void xroce_detour_send(struct xroce_dev *dev, struct xroce_batch *batch, u64 now);
/* Sets @flow to what it would have been by the home path. Returns false if there is none. */
bool xroce_detour_receive(struct xroce_dev *dev, const struct xroce_packet *pkt,
			  struct xroce_flow *flow);

#endif
