/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a port tells the core about itself. */
#ifndef XROCE_VERBS_PORT_H
#define XROCE_VERBS_PORT_H

#include <rdma/ib_verbs.h>

extern const struct ib_device_ops xroce_port_ops;

#endif
