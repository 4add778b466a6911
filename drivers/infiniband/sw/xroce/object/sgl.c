// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/libnvdimm.h>
#include <linux/net.h>

#include "object/sgl.h"
#include "wire/copy.h"

#define WRITING		(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)

/* Handles @len bytes of memory within one page, @done bytes into the transfer. */
typedef int (*visit_fn)(void *memory, u32 len, u32 done, void *arg);

static __always_inline int walk(const struct xroce_sgl *sgl, u32 offset, u32 len,
				visit_fn visit, void *arg)
{
	const struct xroce_sge *sge = sgl->sge, *end = sge + sgl->num_sge;
	u32 done = 0;

	for (; done < len && sge < end; sge++) {
		struct xroce_mr *mr;
		u32 left, chunk;
		int err = 0;
		u64 iova;

		if (offset >= sge->length) {
			offset -= sge->length;
			continue;
		}
		iova = sge->addr + offset;
		left = min(sge->length - offset, len - done);
		offset = 0;

		mr = xroce_mr_get(&sgl->who, sge->key, iova, left);
		if (IS_ERR(mr))
			return PTR_ERR(mr);
		for (; left && !err; left -= chunk, iova += chunk, done += chunk) {
			void *memory;

			chunk = left;
			memory = xroce_mr_address(mr, iova, &chunk);
			err = visit(memory, chunk, done, arg);
			/*
			 * Flush the cache now: a later FLUSH may name more memory than one softirq
			 * can walk.
			 */
			if (unlikely(mr->persistent) && sgl->who.rights & WRITING) {
				arch_wb_cache_pmem(memory, chunk);
				pmem_wmb();
			}
		}
		xroce_mr_put(mr);
		if (err)
			return err;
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

int xroce_sgl_check(const struct xroce_sgl *sgl)
{
	const struct xroce_sge *sge;
	struct xroce_mr *mr;

	for (sge = sgl->sge; sge < sgl->sge + sgl->num_sge; sge++) {
		if (!sge->length)
			continue;
		mr = xroce_mr_get(&sgl->who, sge->key, sge->addr, sge->length);
		if (IS_ERR(mr))
			return PTR_ERR(mr);
		xroce_mr_put(mr);
	}
	return 0;
}

static int from_buffer(void *memory, u32 len, u32 done, void *buffer)
{
	xroce_copy_in_order(memory, buffer + done, len);
	return 0;
}

int xroce_sgl_write(const struct xroce_sgl *sgl, u32 offset, const void *data, u32 len)
{
	return walk(sgl, offset, len, from_buffer, (void *)data);
}

static int from_packet(void *memory, u32 len, u32 done, void *arg)
{
	const struct xroce_packet *pkt = arg;

	xroce_bytes_place(pkt->bytes, pkt->payload_offset + done, memory, len);
	return 0;
}

int xroce_sgl_from_packet(const struct xroce_sgl *sgl, u32 offset, const struct xroce_packet *pkt)
{
	return walk(sgl, offset, pkt->hdr.payload_len, from_packet, (void *)pkt);
}

static int to_buffer(void *memory, u32 len, u32 done, void *buffer)
{
	xroce_copy(buffer + done, memory, len);
	return 0;
}

int xroce_sgl_read(const struct xroce_sgl *sgl, u32 offset, void *data, u32 len)
{
	return walk(sgl, offset, len, to_buffer, data);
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
	int err = walk(sgl, offset, len, get_frag, bytes);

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

	return walk(sgl, 0, sizeof(u64), operate, &args);
}
