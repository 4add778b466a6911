/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Talks to the driver's generic netlink family. */
#ifndef XROCE_TOOLS_NETLINK_H
#define XROCE_TOOLS_NETLINK_H

#include <libmnl/libmnl.h>
#include <rdma/xroce-netlink.h>

struct connection {
	struct mnl_socket *socket;
	uint16_t family;
	uint32_t seq;
	char buffer[8192];
};

/* The calls that return an int return 0, or -1 after printing what went wrong. */
int connection_open(struct connection *conn);
void connection_close(struct connection *conn);

/* The caller adds attributes to the request, which lies in the connection's buffer. */
struct nlmsghdr *request_begin(struct connection *conn, uint8_t command);
int request_put_string(struct connection *conn, uint16_t type, const char *text);
int request_send(struct connection *conn);

#endif
