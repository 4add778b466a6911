// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/qp.h"

#define DEVICE_BYTES	SZ_64M
/* A buffer is emptied if no packet has been added for this long. */
#define LIFETIME	NSEC_PER_SEC

static size_t size_for(const struct xroce_header *hdr)
{
	return sizeof(struct xroce_early_packet) + hdr->payload_len;
}

/* An ACK covers its own PSN, so it belongs after the response that has the same one. */
static s32 compare(const struct xroce_header *a, const struct xroce_header *b)
{
	return xroce_psn_diff(a->psn, b->psn) ?:
	       (s32)(a->traits & XROCE_ACK) - (s32)(b->traits & XROCE_ACK);
}

static struct xroce_early_packet *copy(struct xroce_qp *qp, struct xroce_reorder *buffer,
				       const struct xroce_packet *pkt)
{
	size_t size = size_for(&pkt->hdr);
	struct xroce_early_packet *early;

	if (atomic_read(&qp->hca->reorder_bytes) >= DEVICE_BYTES)
		return NULL;
	early = xroce_qp_alloc(qp, size);
	if (!early)
		return NULL;

	buffer->bytes += size;
	atomic_add(size, &qp->hca->reorder_bytes);
	xroce_bytes_read(pkt->bytes, pkt->payload_offset, early->payload, pkt->hdr.payload_len);
	xroce_bytes_init(&early->bytes, early->payload, pkt->hdr.payload_len);
	early->flow = *pkt->flow;
	early->pkt = (struct xroce_packet){ pkt->hdr, &early->flow, &early->bytes, pkt->len };
	return early;
}

void xroce_reorder_add(struct xroce_qp *qp, struct xroce_reorder *buffer,
		       const struct xroce_packet *pkt, u64 now)
{
	struct xroce_early_packet *before, *early;
	s32 order = 1;

	list_for_each_entry_reverse(before, &buffer->packets, link) {
		order = compare(&pkt->hdr, &before->pkt.hdr);
		if (order >= 0)
			break;
	}
	early = order ? copy(qp, buffer, pkt) : NULL;
	if (!early)
		return;
	list_add(&early->link, &before->link);
	buffer->expires_at = now + LIFETIME;
}

void xroce_reorder_append(struct xroce_qp *qp, struct xroce_reorder *buffer,
			  const struct xroce_packet *pkt)
{
	struct xroce_early_packet *early = copy(qp, buffer, pkt);

	if (early)
		list_add_tail(&early->link, &buffer->packets);
	buffer->expires_at = U64_MAX;
}

void xroce_reorder_drop_first(struct xroce_qp *qp, struct xroce_reorder *buffer)
{
	struct xroce_early_packet *early = list_first_entry(&buffer->packets, typeof(*early), link);

	list_del(&early->link);
	buffer->bytes -= size_for(&early->pkt.hdr);
	atomic_sub(size_for(&early->pkt.hdr), &qp->hca->reorder_bytes);
	kfree(early);
}

void xroce_reorder_clear(struct xroce_qp *qp, struct xroce_reorder *buffer)
{
	while (!list_empty(&buffer->packets))
		xroce_reorder_drop_first(qp, buffer);
}
