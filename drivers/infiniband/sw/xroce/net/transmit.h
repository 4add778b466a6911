/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* From a QP to the IP stack, or straight to a QP in the same namespace. */
#ifndef XROCE_NET_TRANSMIT_H
#define XROCE_NET_TRANSMIT_H

#include "net/runner.h"

/*
 * Consumes the batch, with no QP's lock held. A packet that cannot leave is a
 * lost packet. Those that met a full queue are not: their stamps go in
 * @refused, and their number is returned.
 */
int xroce_transmit(struct xroce_run *run, struct xroce_runner *runner, struct xroce_batch *batch,
		   struct xroce_stamp refused[XROCE_BATCH]);

void xroce_transmit_late(struct xroce_run *run, struct xroce_dev *dev,
			 struct xroce_late_packet *late);

#endif
