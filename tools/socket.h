/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A netlink socket, with one request under way at a time. */
#ifndef XROCE_TOOLS_SOCKET_H
#define XROCE_TOOLS_SOCKET_H

#include <libmnl/libmnl.h>

#define MESSAGE_ROOM 32768

struct verdict {
	int error;
	const char *message;	/* from the extended acknowledgment; good until the next request */
};

typedef void (*message_fn)(const struct nlmsghdr *msg, void *arg);

/* Returns NULL and sets errno if the kernel has no such bus. */
struct mnl_socket *socket_open(int bus);
/* All sockets share the buffer, of MESSAGE_ROOM bytes, in which this starts a request. */
struct nlmsghdr *socket_begin(uint16_t type, uint16_t flags);
void socket_send(struct mnl_socket *socket);
/* Reads once. Returns true, with @verdict, at an error, an acknowledgment or a dump's end. */
bool socket_read(struct mnl_socket *socket, message_fn on_message, void *arg,
		 struct verdict *verdict);
/* Sends the request, and reads up to its verdict. */
struct verdict socket_exchange(struct mnl_socket *socket, message_fn on_message, void *arg);

/* Sorts the attributes from @start on into @attrs, which has NULL for types 0 to @max. */
void sort_attrs(const void *start, size_t len, const struct nlattr **attrs, unsigned int max);

#endif
