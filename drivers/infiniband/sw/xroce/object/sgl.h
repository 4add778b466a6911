/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Moves bytes between packets and a scatter list, checking each key as it goes.
 * A peer's address, key and length are a list of one entry. Empty entries need
 * no key. All calls return 0, -EACCES, -EMSGSIZE if the list is too short, or
 * -ENOMEM if a packet cannot grow.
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

int xroce_sgl_check(const struct xroce_sgl *sgl);
int xroce_sgl_write(const struct xroce_sgl *sgl, u32 offset, const void *data, u32 len);
int xroce_sgl_from_packet(const struct xroce_sgl *sgl, u32 offset, const struct xroce_packet *pkt);
int xroce_sgl_copy_to_packet(const struct xroce_sgl *sgl, u32 offset, u32 len, struct sk_buff *skb);
/* Only for memory that stays as it is until the packet has arrived. */
int xroce_sgl_lend_to_packet(const struct xroce_sgl *sgl, u32 offset, u32 len, struct sk_buff *skb);

/* Carries out the atomic or atomic write @pkt on eight bytes, which must be aligned in memory. */
int xroce_sgl_atomic(const struct xroce_sgl *sgl, const struct xroce_packet *pkt, u64 *original);

#endif
