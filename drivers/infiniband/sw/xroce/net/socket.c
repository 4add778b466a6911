// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/udp_tunnel.h>

#include "compat.h"
#include "net/receive.h"
#include "net/socket.h"
#include "net/train.h"

static int open_socket(struct net *net, u8 family, struct xroce_socket *socket)
{
	/* RoCE sends no UDP checksum, over IPv6 too: the ICRC covers more. */
	struct udp_port_cfg port = {
		.family = family,
		.local_udp_port = htons(ROCE_V2_UDP_DPORT),
		.ipv6_v6only = true,
	};
	struct udp_tunnel_sock_cfg tunnel = {
		.encap_type = 1,
		.encap_rcv = xroce_receive_udp,
	};
	int err = udp_sock_create(net, &port, &socket->sock);

	if (err)
		return err;
	setup_udp_tunnel_sock(net, socket->sock->sk, &tunnel);
	err = xroce_trains_admit(&socket->trains, socket->sock->sk);
	if (err)
		udp_tunnel_sock_release(socket->sock->sk);
	return err;
}

static void close_socket(struct xroce_socket *socket)
{
	xroce_trains_refuse(&socket->trains);
	udp_tunnel_sock_release(socket->sock->sk);
}

int xroce_sockets_open(struct xroce_sockets *sockets, struct net *net,
		       struct netlink_ext_ack *extack)
{
	int err = open_socket(net, AF_INET, &sockets->ipv4);

	sockets->ipv6.sock = NULL;
	if (!err && ipv6_mod_enabled()) {
		err = open_socket(net, AF_INET6, &sockets->ipv6);
		if (err)
			close_socket(&sockets->ipv4);
	}
	if (err == -EADDRINUSE)
		NL_SET_ERR_MSG(extack, "UDP port 4791 is in use in this namespace (by rdma_rxe?)");
	return err;
}

void xroce_sockets_close(struct xroce_sockets *sockets)
{
	if (sockets->ipv6.sock)
		close_socket(&sockets->ipv6);
	close_socket(&sockets->ipv4);
}
