// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "device/device.h"
#include "object/domain.h"
#include "object/ring.h"
#include "verbs/context.h"
#include "verbs/udata.h"

static int alloc_ucontext(struct ib_ucontext *context, struct ib_udata *udata)
{
	struct xroce_restrack *restrack = &to_xroce_context(context)->restrack;

	xroce_restrack_init(restrack, XROCE_RES_CONTEXT, &context->res);
	return xroce_udata_none(udata) ?: xroce_restrack_add(to_xroce_hca(context->device),
							     restrack);
}

/* A process calls this when it imports the context. */
static int query_ucontext(struct ib_ucontext *context, struct uverbs_attr_bundle *attrs)
{
	int err = to_xroce_hca(context->device)->profile.import;

	if (!err)
		atomic_inc(&to_xroce_context(context)->imports);
	return -err;
}

static void dealloc_ucontext(struct ib_ucontext *context)
{
	xroce_restrack_del(to_xroce_hca(context->device), &to_xroce_context(context)->restrack);
}

/*
 * With this method, the core removes a device without waiting for its processes. There is nothing
 * to unmap: their rings stay mapped, and are marked dead.
 */
static void disassociate_ucontext(struct ib_ucontext *context)
{
}

static int mmap(struct ib_ucontext *context, struct vm_area_struct *vma)
{
	return vma->vm_pgoff ? xroce_ring_mmap(context, vma) :
			       xroce_hca_mmap(to_xroce_hca(context->device), vma);
}

static int dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct xroce_hca *hca = to_xroce_hca(ibpd->device);

	xroce_restrack_del(hca, &to_xroce_pd(ibpd)->restrack);
	atomic_inc(&hca->pds_left);
	return 0;
}

static int alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct xroce_hca *hca = to_xroce_hca(ibpd->device);
	struct xroce_pd *pd = to_xroce_pd(ibpd);
	int err;

	err = xroce_inject_unless_user(ibpd->device, XROCE_VERB_ALLOC_PD, udata) ?:
	      xroce_udata_none(udata) ?: xroce_hca_take(hca, &hca->pds_left);
	if (err)
		return err;

	pd->context = udata ? xroce_udata_context(udata) : NULL;
	xroce_restrack_init(&pd->restrack, XROCE_RES_PD, &ibpd->res);
	err = xroce_restrack_add(hca, &pd->restrack);
	if (err)
		dealloc_pd(ibpd, udata);
	return err;
}

static int alloc_xrcd(struct ib_xrcd *ibxrcd, struct ib_udata *udata)
{
	struct xroce_hca *hca = to_xroce_hca(ibxrcd->device);
	struct xroce_xrcd *xrcd = to_xroce_xrcd(ibxrcd);

	if (hca->profile.xrc)
		return -hca->profile.xrc;
	xroce_restrack_init(&xrcd->restrack, XROCE_RES_XRCD, NULL);
	xroce_event_source_init(&xrcd->users, &hca->events, &xrcd->restrack);
	return xroce_udata_none(udata) ?: xroce_restrack_add(hca, &xrcd->restrack);
}

static int dealloc_xrcd(struct ib_xrcd *ibxrcd, struct ib_udata *udata)
{
	struct xroce_xrcd *xrcd = to_xroce_xrcd(ibxrcd);

	xroce_restrack_del(to_xroce_hca(ibxrcd->device), &xrcd->restrack);
	xroce_event_source_cleanup(&xrcd->users);
	return 0;
}

const struct ib_device_ops xroce_context_ops = {
	.alloc_pd = alloc_pd,
	.alloc_ucontext = alloc_ucontext,
	.alloc_xrcd = alloc_xrcd,
	.dealloc_pd = dealloc_pd,
	.dealloc_ucontext = dealloc_ucontext,
	.dealloc_xrcd = dealloc_xrcd,
	.disassociate_ucontext = disassociate_ucontext,
	.mmap = mmap,
	.mmap_free = xroce_ring_mmap_free,
	.query_ucontext = query_ucontext,

	INIT_RDMA_OBJ_SIZE(ib_pd, xroce_pd, ibpd),
	INIT_RDMA_OBJ_SIZE(ib_ucontext, xroce_context, ibcontext),
	INIT_RDMA_OBJ_SIZE(ib_xrcd, xroce_xrcd, ibxrcd),
};
