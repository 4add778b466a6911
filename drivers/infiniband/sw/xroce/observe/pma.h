/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The standard port counters in sysfs, which the core reads from a performance management agent
 * (PMA).
 */
#ifndef XROCE_OBSERVE_PMA_H
#define XROCE_OBSERVE_PMA_H

#include <rdma/ib_verbs.h>

extern const struct ib_device_ops xroce_pma_ops;

#endif
