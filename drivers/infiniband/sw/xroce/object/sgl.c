// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/net.h>

#include "object/sgl.h"
#include "wire/copy.h"

#define WRITING		(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)

/* With @hold, the visitor takes references to pages. */
static __always_inline int walk(const struct xroce_sgl *sgl, u32 offset, u32 len, bool hold,
				xroce_visit_bytes_fn visit, void *arg)
{
	const struct xroce_sge *sge = sgl->sge, *end = sge + sgl->num_sge;
	bool write = sgl->who.rights & WRITING;
	u32 done = 0;

	for (; done < len && sge < end; sge++) {
		struct xroce_mr *mr;
		int err = -EOPNOTSUPP;
		u32 chunk;

		if (offset >= sge->length) {
			offset -= sge->length;
			continue;
		}
		chunk = min(sge->length - offset, len - done);
		mr = xroce_mr_get(&sgl->who, sge->key, sge->addr + offset, chunk);
		if (IS_ERR(mr))
			return PTR_ERR(mr);
		if (!hold || !mr->memory->copy_only)
			err = xroce_memory_access(mr->memory, (struct xroce_transfer){
				.position = xroce_mr_position(mr, sge->addr + offset),
				.len = chunk,
				.done = done,
				.wanted = min_t(u64, sge->length - offset,
						mr->length - (sge->addr + offset - mr->iova)),
				.write = write,
				.persistent = write && mr->persistent,
				.fault = sgl->who.fault,
				.visit = visit,
				.arg = arg,
			});
		xroce_mr_put(mr);
		if (err)
			return err;
		done += chunk;
		offset = 0;
	}
	return done < len ? -EMSGSIZE : 0;
}

u64 xroce_sge_total(const struct xroce_sge *sge, u32 num_sge)
{
	u64 total = 0;

	while (num_sge--)
		total += sge++->length;
	return total;
}

int xroce_sgl_check(const struct xroce_sgl *sgl, bool *paged)
{
	const struct xroce_sge *sge;
	struct xroce_mr *mr;

	for (sge = sgl->sge; sge < sgl->sge + sgl->num_sge; sge++) {
		if (!sge->length)
			continue;
		mr = xroce_mr_get(&sgl->who, sge->key, sge->addr, sge->length);
		if (IS_ERR(mr))
			return PTR_ERR(mr);
		if (paged && mr->memory->ops->fetch)
			*paged = true;
		xroce_mr_put(mr);
	}
	return 0;
}

static int do_nothing(void *memory, u32 len, u32 done, void *arg)
{
	return 0;
}

int xroce_sgl_touch(const struct xroce_sgl *sgl, u32 offset, u32 len)
{
	return walk(sgl, offset, len, false, do_nothing, NULL);
}

static int from_buffer(void *memory, u32 len, u32 done, void *buffer)
{
	xroce_copy_in_order(memory, buffer + done, len);
	return 0;
}

int xroce_sgl_write(const struct xroce_sgl *sgl, u32 offset, const void *data, u32 len)
{
	return walk(sgl, offset, len, false, from_buffer, (void *)data);
}

static int from_packet(void *memory, u32 len, u32 done, void *arg)
{
	const struct xroce_packet *pkt = arg;

	xroce_bytes_place(pkt->bytes, pkt->payload_offset + done, memory, len);
	return 0;
}

int xroce_sgl_from_packet(const struct xroce_sgl *sgl, u32 offset, const struct xroce_packet *pkt)
{
	return walk(sgl, offset, pkt->hdr.payload_len, false, from_packet, (void *)pkt);
}

static int to_buffer(void *memory, u32 len, u32 done, void *buffer)
{
	xroce_copy(buffer + done, memory, len);
	return 0;
}

int xroce_sgl_read(const struct xroce_sgl *sgl, u32 offset, void *data, u32 len)
{
	return walk(sgl, offset, len, false, to_buffer, data);
}

static int get_frag(void *memory, u32 len, u32 done, void *arg)
{
	struct page *page = virt_to_page(memory);
	struct xroce_bytes *bytes = arg;

	if (bytes->num_frags == XROCE_MAX_FRAGS || !sendpage_ok(page))
		return -EOPNOTSUPP;
	get_page(page);
	bytes->frag[bytes->num_frags++] = (struct xroce_frag){ memory, len };
	bytes->len += len;
	return 0;
}

int xroce_sgl_get_frags(const struct xroce_sgl *sgl, u32 offset, u32 len, struct xroce_bytes *bytes)
{
	int err = walk(sgl, offset, len, true, get_frag, bytes);

	if (err)
		xroce_sgl_put_frags(bytes);
	return err;
}

void xroce_sgl_put_frags(struct xroce_bytes *bytes)
{
	while (bytes->num_frags > 1)
		put_page(virt_to_page(bytes->frag[--bytes->num_frags].data));
	bytes->len = bytes->frag[0].len;
}

struct atomic_args {
	const struct xroce_packet *pkt;
	u64 *original;
};

static int operate(void *memory, u32 len, u32 done, void *arg)
{
	const struct atomic_args *args = arg;
	const struct xroce_header *hdr = &args->pkt->hdr;
	u64 value;

	/* In a zero-based MW, an aligned IOVA can lead to unaligned memory. */
	if (!IS_ALIGNED((uintptr_t)memory, sizeof(u64)))
		return -EFAULT;
	switch (hdr->opcode & XROCE_OPERATION_MASK) {
	case IB_OPCODE_FETCH_ADD:
		*args->original = atomic64_fetch_add(hdr->swap_add, memory);
		return 0;
	case IB_OPCODE_COMPARE_SWAP:
		*args->original = atomic64_cmpxchg(memory, hdr->compare, hdr->swap_add);
		return 0;
	default:
		from_packet(&value, sizeof(value), 0, (void *)args->pkt);
		/* Whoever sees the value must see the writes before it. */
		atomic64_set_release(memory, value);
		return 0;
	}
}

int xroce_sgl_atomic(const struct xroce_sgl *sgl, const struct xroce_packet *pkt, u64 *original)
{
	struct atomic_args args = { pkt, original };

	return walk(sgl, 0, sizeof(u64), false, operate, &args);
}
