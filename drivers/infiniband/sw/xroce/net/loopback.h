/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The core follows the addresses of Ethernet interfaces only. This does it for a port on lo. */
#ifndef XROCE_NET_LOOPBACK_H
#define XROCE_NET_LOOPBACK_H

#include "device/device.h"

int xroce_loopback_init(void);
void xroce_loopback_exit(void);

void xroce_loopback_init_port(struct xroce_port *port);

/* Under RTNL. Drops the port's GIDs if its interface is lo, which they would keep from going. */
void xroce_loopback_drop_gids(struct xroce_port *port);

#endif
