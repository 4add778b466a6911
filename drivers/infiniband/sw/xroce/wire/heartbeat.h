/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A heartbeat tests a path. It is a probe (wire/header.h) with the payload below, and zeros up to
 * the size that is being tested. Any xroce device answers it with an echo of the same length.
 */
#ifndef XROCE_WIRE_HEARTBEAT_H
#define XROCE_WIRE_HEARTBEAT_H

#include <linux/in6.h>
#include <uapi/rdma/xroce-netlink.h>

#include "wire/packet.h"

/* For each port of a device, an IPv4 and an IPv6 address, as GIDs. Those that it lacks are zero. */
struct xroce_addresses {
	struct in6_addr of[XROCE_MAX_PORTS][2];
};

struct xroce_heartbeat {
	/* An echo repeats these. The addresses are those of the sender's home path. */
	__be64 token;
	__be64 sent_at;
	struct in6_addr home_saddr;
	struct in6_addr home_daddr;
	u8 mtu;		/* the enum ib_mtu whose longest packet this is as long as, or 0 */
	u8 alarm;	/* the sender has found a cut, so the receiver should check its paths too */

	/* Only an echo from a device that has a backup for that home path sets the rest. */
	u8 known;	/* the path that the heartbeat came by is one of that backup's */
	u8 home_port;
	__be32 number;	/* the association's, if it takes packets from that path; otherwise 0 */
	struct xroce_addresses addresses;
};

struct xroce_heartbeat_packet {
	struct xroce_tx_desc desc;
	u8 headers[XROCE_MAX_HEADER_LEN];
	struct xroce_heartbeat body;
};

/* Makes a packet around @packet->body. @type is XROCE_PROBE_HEARTBEAT or XROCE_PROBE_ECHO. */
void xroce_heartbeat_write(struct xroce_heartbeat_packet *packet, enum xroce_probe_type type);
/* Returns false if the payload of @pkt is no heartbeat. */
bool xroce_heartbeat_read(struct xroce_heartbeat *body, const struct xroce_packet *pkt);

#endif
