/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A device's place in sysfs. Its parent is a node of the driver's own, which stands under the PCI
 * function of port 1 while that has one, and has links to the function's files. Directly under the
 * function, the device could not outlive it, and rdma-core's udev rule would rename it.
 */
#ifndef XROCE_PORT_PARENT_H
#define XROCE_PORT_PARENT_H

#include "device/device.h"

/* The device must have its GUID, and not be registered yet. */
int xroce_parent_create(struct xroce_dev *dev);
/* The device need not have a parent. */
void xroce_parent_destroy(struct xroce_dev *dev);

/* These follow a port's interface, and need RTNL. */
void xroce_parent_attach(struct xroce_port *port, struct net_device *netdev);
void xroce_parent_detach(struct xroce_port *port);

#endif
