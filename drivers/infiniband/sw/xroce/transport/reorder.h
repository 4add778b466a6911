/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A reorder buffer keeps copies of the packets that have come after a gap, so that only the gap
 * has to be sent again. It is a cache: a packet that it cannot keep, or drops, counts as lost.
 *
 * The copies are charged to the QP's creator, and all QPs of a device share one limit.
 */
#ifndef XROCE_TRANSPORT_REORDER_H
#define XROCE_TRANSPORT_REORDER_H

#include "wire/frame.h"

struct xroce_qp;

struct xroce_early_packet {
	struct list_head link;
	struct xroce_packet pkt;
	struct xroce_flow flow;
	struct xroce_bytes bytes;
	u8 payload[];
};

struct xroce_reorder {
	struct list_head packets;	/* in the order of their PSNs */
	u64 expires_at;
	u32 bytes;
};

static inline void xroce_reorder_init(struct xroce_reorder *buffer)
{
	INIT_LIST_HEAD(&buffer->packets);
}

/* Returns the packet with the lowest PSN, or NULL. */
static inline const struct xroce_packet *xroce_reorder_first(const struct xroce_reorder *buffer)
{
	if (list_empty(&buffer->packets))
		return NULL;
	return &list_first_entry(&buffer->packets, struct xroce_early_packet, link)->pkt;
}

static inline u64 xroce_reorder_deadline(const struct xroce_reorder *buffer)
{
	return list_empty(&buffer->packets) ? U64_MAX : buffer->expires_at;
}

void xroce_reorder_add(struct xroce_qp *qp, struct xroce_reorder *buffer,
		       const struct xroce_packet *pkt, u64 now);
/* Adds a packet at the end, whatever its PSN. The buffer then does not expire. */
void xroce_reorder_append(struct xroce_qp *qp, struct xroce_reorder *buffer,
			  const struct xroce_packet *pkt);
void xroce_reorder_drop_first(struct xroce_qp *qp, struct xroce_reorder *buffer);
void xroce_reorder_clear(struct xroce_qp *qp, struct xroce_reorder *buffer);

#endif
