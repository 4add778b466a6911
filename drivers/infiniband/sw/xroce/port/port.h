/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Attaches ports to network interfaces, and follows the interfaces' events. */
#ifndef XROCE_PORT_PORT_H
#define XROCE_PORT_PORT_H

#include <linux/netlink.h>

#include "device/device.h"

int xroce_ports_init(void);
void xroce_ports_exit(void);

/* Detaches a port of an unregistered device. Takes RTNL. */
void xroce_port_cleanup(struct xroce_port *port);

/* These two need RTNL. */
int xroce_port_attach(struct xroce_port *port, struct net_device *netdev,
		      struct netlink_ext_ack *extack);
/* Starts the removal of a registered device that has no interface left. */
void xroce_dev_remove_if_bare(struct xroce_dev *dev);

#endif
