// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/batch.h"
#include "wire/copy.h"

/* A payload up to this length is cheaper to copy than to take page references for. */
#define COPY_BREAK	256

/* Writes the headers of the next packet, which is not yet part of the batch. */
static struct xroce_bytes *begin(struct xroce_batch *batch, const struct xroce_header *hdr)
{
	struct xroce_tx_desc *desc = &batch->descs[batch->count];
	u8 *headers = batch->buffer + batch->used;

	desc->psn = hdr->psn;
	desc->opcode = hdr->opcode;
	xroce_bytes_init(&desc->bytes, headers, xroce_header_write(headers, hdr));
	return &desc->bytes;
}

/* Makes room for a payload behind those headers, and returns where it goes. */
static void *extend(struct xroce_batch *batch, struct xroce_bytes *bytes, u32 len)
{
	u8 *payload = batch->buffer + batch->used + bytes->len;

	bytes->len += len;
	bytes->frag[0].len += len;
	return payload;
}

static int finish(struct xroce_batch *batch, int err)
{
	if (!err)
		batch->used += ALIGN(batch->descs[batch->count++].bytes.frag[0].len, 8);
	return err;
}

void xroce_batch_add(struct xroce_batch *batch, const struct xroce_header *hdr, const void *payload)
{
	struct xroce_bytes *bytes = begin(batch, hdr);

	if (payload)
		xroce_copy(extend(batch, bytes, hdr->payload_len), payload, hdr->payload_len);
	finish(batch, 0);
}

int xroce_batch_add_copy(struct xroce_batch *batch, const struct xroce_header *hdr,
			 const struct xroce_sgl *sgl, u32 offset)
{
	void *payload = extend(batch, begin(batch, hdr), hdr->payload_len);

	return finish(batch, xroce_sgl_read(sgl, offset, payload, hdr->payload_len));
}

int xroce_batch_add_zerocopy(struct xroce_batch *batch, const struct xroce_header *hdr,
			     const struct xroce_sgl *sgl, u32 offset)
{
	int err = -EOPNOTSUPP;

	if (hdr->payload_len > COPY_BREAK)
		err = xroce_sgl_get_frags(sgl, offset, hdr->payload_len, begin(batch, hdr));
	if (err == -EOPNOTSUPP)
		return xroce_batch_add_copy(batch, hdr, sgl, offset);
	return finish(batch, err);
}

void xroce_batch_ask_for_ack(struct xroce_batch *batch)
{
	const u8 *headers = batch->descs[batch->count - 1].bytes.frag[0].data;

	xroce_header_set_ackreq(batch->buffer + (headers - batch->buffer));
}

void xroce_batch_clear(struct xroce_batch *batch)
{
	while (batch->count)
		xroce_sgl_put_frags(&batch->descs[--batch->count].bytes);
	batch->used = 0;
}
