/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Talks to the driver's generic netlink family, one request at a time. */
#ifndef XROCE_TOOLS_NETLINK_H
#define XROCE_TOOLS_NETLINK_H

#include <libmnl/libmnl.h>
#include <rdma/xroce-netlink.h>

#include "fail.h"

/* The caller adds attributes, and then sends the request. */
struct nlmsghdr *request_begin(uint8_t command);
void request_put_string(uint16_t type, const char *text);

/* Gets each reply's attributes by type, with NULL for those that it lacks. */
typedef void (*reply_fn)(const struct nlattr **attrs, void *arg);

/* Returns only if the kernel agreed. @on_reply may be NULL. */
void request_send(reply_fn on_reply, void *arg);

#endif
