/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Keeps the address table of net/address.h equal to the RDMA core's GID tables. */
#ifndef XROCE_PORT_GID_H
#define XROCE_PORT_GID_H

#include <rdma/ib_verbs.h>

int xroce_add_gid(const struct ib_gid_attr *attr, void **context);
int xroce_del_gid(const struct ib_gid_attr *attr, void **context);

#endif
