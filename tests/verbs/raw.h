/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Packets and netlink messages that are made by hand, so that they can be wrong. */
#ifndef XROCE_TESTS_VERBS_RAW_H
#define XROCE_TESTS_VERBS_RAW_H

#include <rdma/xroce-netlink.h>

#include "harness.h"

#define OPCODE_READ	0x0c

struct bytes {
	size_t length;
	uint8_t data[1400];
};

/* In network order. */
void append_number(struct bytes *bytes, uint64_t value, int size);
struct bytes base_header(uint8_t opcode, uint32_t qpn, uint32_t psn);
struct bytes read_request(const struct host *to, uint32_t length);
int socket_on_a(int type, int protocol);
/* From a's first address to b's, with a valid ICRC. */
void send_packet(const struct bytes *packet);

void append_attribute(struct bytes *bytes, uint16_t type, const void *value, size_t size);
void append_text(struct bytes *bytes, uint16_t type, const char *text);
void append_u32(struct bytes *bytes, uint16_t type, uint32_t value);
/* Calls the driver's family, from the initial namespace. Returns 0 or an errno. */
int call_driver(uint8_t command, bool dump, const struct bytes *attributes);

#endif
