/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The port counters of `rdma statistic`. */
#ifndef XROCE_OBSERVE_STATS_H
#define XROCE_OBSERVE_STATS_H

#include <rdma/ib_verbs.h>

struct rdma_hw_stats *xroce_alloc_hw_port_stats(struct ib_device *ibdev, u32 port);
int xroce_get_hw_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 port, int index);

#endif
