/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The driver's part of `rdma resource show`, with -dd or -r. */
#ifndef XROCE_OBSERVE_DUMP_H
#define XROCE_OBSERVE_DUMP_H

#include <rdma/ib_verbs.h>

extern const struct ib_device_ops xroce_dump_ops;

#endif
