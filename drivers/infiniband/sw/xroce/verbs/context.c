// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/device.h"
#include "object/ring.h"
#include "verbs/context.h"
#include "verbs/udata.h"

/* The driver needs only their identity. */
struct xroce_context {
	struct ib_ucontext ibcontext;
};

struct xroce_pd {
	struct ib_pd ibpd;
};

struct xroce_xrcd {
	struct ib_xrcd ibxrcd;
};

static int alloc_ucontext(struct ib_ucontext *context, struct ib_udata *udata)
{
	return xroce_udata_none(udata);
}

/*
 * Having this as disassociate_ucontext() lets the core remove a device without
 * waiting for processes. There is nothing to unmap: their rings stay, marked dead.
 */
static void release_ucontext(struct ib_ucontext *context)
{
}

static int alloc_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	int err = xroce_udata_none(udata);

	if (err)
		return err;
	return atomic_add_unless(&to_xroce_hca(pd->device)->num_pds, 1, XROCE_MAX_OBJECTS) ?
	       0 : -ENOMEM;
}

static int dealloc_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	atomic_dec(&to_xroce_hca(pd->device)->num_pds);
	return 0;
}

static int alloc_xrcd(struct ib_xrcd *xrcd, struct ib_udata *udata)
{
	return xroce_udata_none(udata);
}

static int dealloc_xrcd(struct ib_xrcd *xrcd, struct ib_udata *udata)
{
	return 0;
}

const struct ib_device_ops xroce_context_ops = {
	.alloc_pd = alloc_pd,
	.alloc_ucontext = alloc_ucontext,
	.alloc_xrcd = alloc_xrcd,
	.dealloc_pd = dealloc_pd,
	.dealloc_ucontext = release_ucontext,
	.dealloc_xrcd = dealloc_xrcd,
	.disassociate_ucontext = release_ucontext,
	.mmap = xroce_ring_mmap,
	.mmap_free = xroce_ring_mmap_free,

	INIT_RDMA_OBJ_SIZE(ib_pd, xroce_pd, ibpd),
	INIT_RDMA_OBJ_SIZE(ib_ucontext, xroce_context, ibcontext),
	INIT_RDMA_OBJ_SIZE(ib_xrcd, xroce_xrcd, ibxrcd),
};
