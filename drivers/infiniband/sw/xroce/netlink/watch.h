/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * `xroce watch`. Each watcher gets notices of its own, since what it may see, and
 * what it calls a process, depend on its namespaces.
 */
#ifndef XROCE_NETLINK_WATCH_H
#define XROCE_NETLINK_WATCH_H

#include "device/device.h"

int xroce_watch_init(void);
/* Once the family takes no more requests. */
void xroce_watch_exit(void);

/* Between these two, watchers hear of a device. The second also takes one that never began. */
void xroce_watch_begin(struct xroce_dev *dev);
void xroce_watch_end(struct xroce_dev *dev);

#endif
