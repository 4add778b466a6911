/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* UDP port 4791 in one namespace. The sockets only receive. */
#ifndef XROCE_NET_SOCKET_H
#define XROCE_NET_SOCKET_H

#include <linux/netfilter.h>
#include <linux/netlink.h>

struct xroce_socket {
	struct socket *sock;
	struct nf_hook_ops hook;	/* must outlive @sock by an RCU grace period */
};

struct xroce_sockets {
	struct xroce_socket ipv4;
	struct xroce_socket ipv6;	/* its @sock is NULL on a kernel without IPv6 */
};

int xroce_sockets_open(struct xroce_sockets *sockets, struct net *net,
		       struct netlink_ext_ack *extack);
void xroce_sockets_close(struct xroce_sockets *sockets);

#endif
