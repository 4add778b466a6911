/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Talks to the driver's generic netlink family, one request at a time. */
#ifndef XROCE_TOOLS_NETLINK_H
#define XROCE_TOOLS_NETLINK_H

#include <rdma/xroce-netlink.h>

#include "fail.h"
#include "socket.h"

/* Returns only if the module is loaded. */
struct mnl_socket *driver_socket(void);

/* The caller adds attributes, and then sends the request. */
struct nlmsghdr *request_begin(uint8_t command);
/* The same for a dump, of @device unless that is NULL. */
void dump_begin(uint8_t command, const char *device);
void request_put_string(uint16_t type, const char *text);

/* Gets each reply's attributes by type, with NULL for those that it lacks. */
typedef void (*reply_fn)(const struct nlattr **attrs, void *arg);

/* Returns only if the kernel agreed. @on_reply may be NULL. */
void request_send(reply_fn on_reply, void *arg);
/* The same, but returns false if the device is not there, or is another driver's. */
bool request_try(reply_fn on_reply, void *arg);

/* These are the two halves of request_send(), for a caller that reads the socket itself. */
void read_reply(const struct nlmsghdr *msg, reply_fn on_reply, void *arg);
void check_verdict(struct verdict verdict);

#endif
