/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a device says of itself, to the RDMA core and in sysfs. */
#ifndef XROCE_VERBS_QUERY_H
#define XROCE_VERBS_QUERY_H

#include <rdma/ib_verbs.h>

extern const struct ib_device_ops xroce_query_ops;

#endif
