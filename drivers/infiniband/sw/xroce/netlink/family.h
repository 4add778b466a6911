/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The generic netlink family behind the xroce command. */
#ifndef XROCE_NETLINK_FAMILY_H
#define XROCE_NETLINK_FAMILY_H

#include <linux/netdevice.h>

#include "object/profile.h"

/* Makes a device with one port for each interface. */
typedef int (*xroce_add_fn)(const char *name, struct net_device **netdevs, unsigned int count,
			    const struct xroce_profile *profile, struct netlink_ext_ack *extack);

int xroce_netlink_init(xroce_add_fn add);
void xroce_netlink_exit(void);

#endif
