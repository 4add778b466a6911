/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* From a QP to the IP stack, or straight to a QP in the same namespace. */
#ifndef XROCE_NET_TX_H
#define XROCE_NET_TX_H

#include "net/runner.h"

/*
 * With no QP's lock held. A packet that cannot leave is a lost packet. One that meets
 * a full queue is not: it and the rest are refused. Returns how many came before it.
 */
u32 xroce_tx_batch(struct xroce_run *run, struct xroce_runner *runner,
		   const struct xroce_batch *batch);

void xroce_transmit_late(struct xroce_run *run, struct xroce_dev *dev,
			 struct xroce_late_packet *late);

#endif
