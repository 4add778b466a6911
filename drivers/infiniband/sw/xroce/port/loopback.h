/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The core updates GIDs only for Ethernet interfaces. This file does it for a port on lo. */
#ifndef XROCE_PORT_LOOPBACK_H
#define XROCE_PORT_LOOPBACK_H

int xroce_loopback_init(void);
void xroce_loopback_exit(void);

#endif
