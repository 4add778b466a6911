// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "verbs/resize.h"
#include "verbs/udata.h"

static int prepare(struct xroce_ring *ring, u32 entries, struct ib_udata *udata)
{
	struct xroce_ring *spare = xroce_ring_alloc(entries, ring->stride);
	struct xroce_resize_resp resp = {};
	int err;

	if (!spare)
		return -ENOMEM;
	err = xroce_ring_share(spare, xroce_udata_context(udata), &resp.ring) ?:
	      xroce_udata_write(udata, &resp, sizeof(resp));
	xroce_ring_free(err ? spare : xchg(&ring->spare, spare));
	return err;
}

struct xroce_ring *xroce_resize_begin(struct xroce_ring *ring, u32 entries, struct ib_udata *udata)
{
	struct xroce_resize req;
	int err;

	if (!udata)
		return xroce_ring_alloc(entries, ring->stride) ?: ERR_PTR(-ENOMEM);

	err = xroce_udata_read(udata, &req, sizeof(req));
	if (err || req.reserved)
		return ERR_PTR(err ?: -EOPNOTSUPP);
	switch (req.step) {
	case XROCE_RESIZE_PREPARE:
		return ERR_PTR(prepare(ring, entries, udata));
	case XROCE_RESIZE_COMMIT:
		return xchg(&ring->spare, NULL) ?: ERR_PTR(-EINVAL);
	default:
		return ERR_PTR(-EINVAL);
	}
}
