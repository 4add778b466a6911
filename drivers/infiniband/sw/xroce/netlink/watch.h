/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Sends the notices of `xroce watch`. Each watcher gets its own copy, because the devices that it
 * may see, and the PIDs of processes, depend on its namespaces.
 */
#ifndef XROCE_NETLINK_WATCH_H
#define XROCE_NETLINK_WATCH_H

#include "device/device.h"

int xroce_watch_init(void);
/* Call this once the netlink family takes no more requests. */
void xroce_watch_exit(void);

/* Watchers hear of a device between these two calls. The second is safe without the first. */
void xroce_watch_begin(struct xroce_dev *dev);
void xroce_watch_end(struct xroce_dev *dev);

#endif
