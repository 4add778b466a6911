/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Moves bytes between packets and a scatter/gather list (SGL), checking each key as it goes. A
 * peer's address, rkey and length are a list of one entry. Empty entries need no key (IBA C9-88).
 *
 * All calls return 0, -EAGAIN if a page is not there yet, or else a refusal: an error of
 * xroce_mr_get(), -ENODATA if an address is not mapped, or -EMSGSIZE if the list is too short.
 * After -EAGAIN, some bytes may have been moved. The page is on its way, and the call is repeated.
 */
#ifndef XROCE_OBJECT_SGL_H
#define XROCE_OBJECT_SGL_H

#include <uapi/rdma/xroce-abi.h>

#include "object/mr.h"
#include "wire/packet.h"

struct xroce_sgl {
	struct xroce_accessor who;
	const struct xroce_sge *sge;
	u32 num_sge;
};

u64 xroce_sge_total(const struct xroce_sge *sge, u32 num_sge);

/* Looks at no page. It sets *@paged, unless that is NULL, if some may be absent. */
int xroce_sgl_check(const struct xroce_sgl *sgl, bool *paged);
/* Moves no bytes, but needs their pages. */
int xroce_sgl_touch(const struct xroce_sgl *sgl, u32 offset, u32 len);
int xroce_sgl_write(const struct xroce_sgl *sgl, u32 offset, const void *data, u32 len);
int xroce_sgl_from_packet(const struct xroce_sgl *sgl, u32 offset, const struct xroce_packet *pkt);
int xroce_sgl_read(const struct xroce_sgl *sgl, u32 offset, void *data, u32 len);

/*
 * For zero-copy sends: adds fragments to @bytes that point at the memory and hold its pages.
 * Returns -EOPNOTSUPP if there would be too many, or if the pages cannot be held. After an error,
 * @bytes is as it was.
 */
int xroce_sgl_get_frags(const struct xroce_sgl *sgl, u32 offset, u32 len,
			struct xroce_bytes *bytes);
/* Removes those fragments, and puts their pages. */
void xroce_sgl_put_frags(struct xroce_bytes *bytes);

/* Carries out the atomic or atomic write @pkt. Returns -EFAULT unless its memory is aligned. */
int xroce_sgl_atomic(const struct xroce_sgl *sgl, const struct xroce_packet *pkt, u64 *original);

#endif
