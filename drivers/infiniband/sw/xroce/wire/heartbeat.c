// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <rdma/ib_mad.h>

#include "wire/heartbeat.h"

/* The first packet of an XRC write with immediate data has eight more bytes of headers. */
#define HEADER_SURPLUS	8

static u32 payload_len(const struct xroce_heartbeat *body)
{
	return body->mtu ? ib_mtu_enum_to_int(body->mtu) + HEADER_SURPLUS : sizeof(*body);
}

void xroce_heartbeat_write(struct xroce_heartbeat_packet *packet, enum xroce_probe_type type)
{
	static const u8 zeros[XROCE_MAX_PAYLOAD];
	struct xroce_bytes *bytes = &packet->desc.bytes;
	struct xroce_header hdr = {
		.opcode = IB_OPCODE_UD_SEND_ONLY,
		.pkey = IB_DEFAULT_PKEY_FULL,
		.qkey = XROCE_PROBE_QKEY,
		.probe = type,
	};
	u32 len = payload_len(&packet->body), padding = len - sizeof(packet->body);

	packet->desc = (struct xroce_tx_desc){ .opcode = hdr.opcode };
	xroce_bytes_init(bytes, packet->headers, xroce_header_write(packet->headers, &hdr));
	bytes->frag[bytes->num_frags++] = (struct xroce_frag){ (u8 *)&packet->body, len - padding };
	if (padding)
		bytes->frag[bytes->num_frags++] = (struct xroce_frag){ zeros, padding };
	bytes->len += len;
}

bool xroce_heartbeat_read(struct xroce_heartbeat *body, const struct xroce_packet *pkt)
{
	if (pkt->hdr.payload_len < sizeof(*body))
		return false;
	xroce_bytes_read(pkt->bytes, pkt->payload_offset, body, sizeof(*body));
	return body->mtu <= IB_MTU_4096 && pkt->hdr.payload_len == payload_len(body);
}
