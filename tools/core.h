/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What only the RDMA core's own netlink family knows. */
#ifndef XROCE_TOOLS_CORE_H
#define XROCE_TOOLS_CORE_H

#include "record.h"

/* Returns the names of all drivers' devices that this process may see, followed by NULL. */
char **core_devices(void);

/* @add takes over each record. */
void core_cm_ids(uint32_t device_index, void (*add)(struct record *record, void *arg), void *arg);

#endif
