/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Creates and registers devices, and tells the RDMA core what they can do. */
#ifndef XROCE_VERBS_DEVICE_H
#define XROCE_VERBS_DEVICE_H

#include <linux/netdevice.h>
#include <linux/netlink.h>

/* Makes a device with one port for each interface. On failure, @extack names the cause. */
int xroce_device_add(const char *name, struct net_device **netdevs, unsigned int count,
		     struct netlink_ext_ack *extack);

#endif
