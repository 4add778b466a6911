/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The addresses of all ports, as the core's GID tables have them. */
#ifndef XROCE_NET_ADDRESS_H
#define XROCE_NET_ADDRESS_H

#include "net/device.h"
#include "wire/frame.h"

int xroce_add_gid(const struct ib_gid_attr *attr, void **context);
int xroce_del_gid(const struct ib_gid_attr *attr, void **context);

/*
 * Finds the port in @net that has @flow's destination, and makes it the flow's
 * own end. On entry @flow->ifindex is the scope of a link-local address. Under RCU.
 */
struct xroce_port *xroce_address_find(const struct net *net, struct xroce_flow *flow);

#endif
