/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Has the RDMA core rebuild a port's GID table. The core lets a driver add GIDs only by a rescan
 * of the port, and remove them only for a whole interface.
 */
#ifndef XROCE_PORT_RESCAN_H
#define XROCE_PORT_RESCAN_H

#include "device/device.h"

void xroce_rescan_init(struct xroce_port *port);
/* Rescans from a workqueue, so the caller may hold RTNL or be unable to sleep. */
void xroce_rescan_queue(struct xroce_port *port);
void xroce_rescan_cancel(struct xroce_port *port);

/* Drops the port's GIDs if its interface is lo, which they would hold on to. Needs RTNL. */
void xroce_drop_loopback_gids(struct xroce_port *port);

#endif
