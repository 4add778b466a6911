/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Multicast groups. A QP's port can change, so a group is joined on every port of
 * its device, and on the interfaces above them, for as long as it has members.
 */
#ifndef XROCE_PORT_MULTICAST_H
#define XROCE_PORT_MULTICAST_H

#include <rdma/ib_verbs.h>

int xroce_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);
int xroce_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);

/* Needs RTNL. Call it when a port or an interface has come, gone or been stacked on another. */
void xroce_multicast_update(void);

#endif
