/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The counters of `rdma statistic`, for ports and for QPs. */
#ifndef XROCE_OBSERVE_STATS_H
#define XROCE_OBSERVE_STATS_H

#include "device/device.h"

void xroce_counter_sets_init(struct xroce_counter_sets *sets);

extern const struct ib_device_ops xroce_stats_ops;

#endif
