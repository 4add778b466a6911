/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* UDP port 4791, which is open in a namespace while that has users. The sockets only receive. */
#ifndef XROCE_NET_SOCKET_H
#define XROCE_NET_SOCKET_H

#include <linux/netlink.h>

/* A user must go before its namespace does. */
int xroce_sockets_get(struct net *net, struct netlink_ext_ack *extack);
void xroce_sockets_put(struct net *net);

#endif
