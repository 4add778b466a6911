/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Creates and registers devices. */
#ifndef XROCE_VERBS_DEVICE_H
#define XROCE_VERBS_DEVICE_H

#include <linux/netdevice.h>

#include "object/profile.h"

/* Makes a device with one port for each interface. On failure, @extack names the cause. */
int xroce_device_add(const char *name, struct net_device **netdevs, unsigned int count,
		     const struct xroce_profile *profile, struct netlink_ext_ack *extack);

#endif
