// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <rdma/ib_umem.h>

#include "device/device.h"
#include "object/frwr.h"
#include "verbs/mr.h"
#include "verbs/udata.h"

#define MR_ACCESS	(IB_ACCESS_LOCAL_WRITE | XROCE_REMOTE_RIGHTS | XROCE_FLUSH_RIGHTS | \
			 IB_ACCESS_MW_BIND | IB_ACCESS_HUGETLB | IB_ACCESS_OPTIONAL)

static struct xroce_mr *alloc_mr(struct ib_pd *pd, u64 iova, u64 length, int access)
{
	struct xroce_mr *mr = kzalloc(sizeof(*mr), GFP_KERNEL_ACCOUNT);

	if (!mr)
		return NULL;
	mr->hca = to_xroce_hca(pd->device);
	xroce_restrack_init(&mr->restrack, XROCE_RES_MR, &mr->ibmr.res);
	mr->pd = pd;
	mr->iova = iova;
	mr->length = length;
	mr->access = access;
	mr->persistent = access & IB_ACCESS_FLUSH_PERSISTENT;
	return mr;
}

static void free_mr(struct xroce_mr *mr)
{
	xroce_restrack_del(mr->hca, &mr->restrack);
	kvfree(mr->layout.blocks);
	kvfree(mr->page_list);
	ib_umem_release(mr->umem);
	kfree_rcu(mr, rcu);
}

/* Publishes @mr unless @err says that setting it up has failed. */
static struct ib_mr *finish_mr(struct xroce_mr *mr, int err)
{
	err = err ?: xroce_restrack_add(mr->hca, &mr->restrack) ?: xroce_mr_publish(mr);
	if (err) {
		free_mr(mr);
		return ERR_PTR(err);
	}
	mr->ibmr.lkey = mr->key;
	mr->ibmr.rkey = mr->key;
	return &mr->ibmr;
}

/* Only the kernel's own PDs get a DMA MR, so no process can use its key. */
static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
	struct xroce_mr *mr = alloc_mr(pd, 0, U64_MAX, access);

	return mr ? finish_mr(mr, 0) : ERR_PTR(-ENOMEM);
}

static struct ib_mr *alloc_frwr_mr(struct ib_pd *pd, enum ib_mr_type type, u32 capacity)
{
	struct xroce_mr *mr;
	int err;

	if (type != IB_MR_TYPE_MEM_REG)
		return ERR_PTR(-EOPNOTSUPP);
	if (capacity > to_xroce_hca(pd->device)->profile.max_fast_reg_page_list_len)
		return ERR_PTR(-EINVAL);
	err = xroce_inject_kernel_call(pd->device, XROCE_VERB_REG_MR, NULL);
	if (err)
		return ERR_PTR(err);
	mr = alloc_mr(pd, 0, 0, 0);
	return mr ? finish_mr(mr, xroce_frwr_init(mr, capacity)) : ERR_PTR(-ENOMEM);
}

static int pin_pages(struct xroce_mr *mr, struct ib_device *ibdev, u64 start)
{
	struct sg_page_iter iter;
	struct ib_umem *umem;
	void **blocks;
	size_t i = 0;

	/* No access fits in an empty MR, so it needs no pages. */
	if (!mr->length)
		return 0;
	if (mr->iova + (mr->length - 1) < mr->iova || offset_in_page(start ^ mr->iova) ||
	    mr->length > mr->hca->profile.max_mr_size)
		return -EINVAL;
	umem = ib_umem_get_va(ibdev, start, mr->length, mr->access);
	if (IS_ERR(umem))
		return PTR_ERR(umem);
	mr->umem = umem;
	blocks = kvmalloc_array(ib_umem_num_pages(umem), sizeof(*blocks), XROCE_GFP_BULK);
	if (!blocks)
		return -ENOMEM;
	mr->layout = (struct xroce_layout){ blocks, offset_in_page(start), PAGE_SHIFT };
	for_each_sgtable_page(&umem->sgt_append.sgt, &iter, 0)
		blocks[i++] = page_address(sg_page_iter_page(&iter));
	return 0;
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova,
				 int access IF_DMAH(, struct ib_dmah *dmah), struct ib_udata *udata)
{
	struct xroce_mr *mr;

	if (access & ~MR_ACCESS || xroce_udata_none(udata))
		return ERR_PTR(-EOPNOTSUPP);

	mr = alloc_mr(pd, iova, length, access);
	return mr ? finish_mr(mr, pin_pages(mr, pd->device, start)) : ERR_PTR(-ENOMEM);
}

/*
 * Changes the MR in place, so that it keeps its keys. Whatever can fail is done on a second MR
 * first.
 */
static struct ib_mr *rereg_user_mr(struct ib_mr *ibmr, int flags, u64 start, u64 length, u64 iova,
				   int access, struct ib_pd *pd, struct ib_udata *udata)
{
	struct xroce_mr *mr = to_xroce_mr(ibmr), *next;
	int err = 0;

	if (mr->hca->profile.rereg_mr)
		return ERR_PTR(-mr->hca->profile.rereg_mr);
	if (!(flags & IB_MR_REREG_ACCESS))
		access = mr->access;
	if (access & ~MR_ACCESS || xroce_udata_none(udata))
		return ERR_PTR(-EOPNOTSUPP);
	if (flags & IB_MR_REREG_TRANS && !length)
		return ERR_PTR(-EINVAL);
	if (!(flags & IB_MR_REREG_TRANS)) {
		start = mr->umem ? mr->umem->address : 0;
		length = mr->length;
		iova = mr->iova;
	}

	next = alloc_mr(pd, iova, length, access);
	if (!next)
		return ERR_PTR(-ENOMEM);
	/*
	 * Pages that were pinned read-only may be shared copy-on-write, so writing needs a new pin.
	 */
	if (flags & IB_MR_REREG_TRANS ||
	    (ib_access_writable(access) && mr->umem && !mr->umem->writable))
		err = pin_pages(next, pd->device, start);
	err = err ?: xroce_mr_exchange(mr, next);
	free_mr(next);
	return ERR_PTR(err);
}

static int dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct xroce_mr *mr = to_xroce_mr(ibmr);
	int err = xroce_mr_revoke(mr);

	if (!err)
		free_mr(mr);
	return err;
}

const struct ib_device_ops xroce_mr_ops = {
	.alloc_mr = alloc_frwr_mr,
	.dereg_mr = dereg_mr,
	.get_dma_mr = get_dma_mr,
	.map_mr_sg = xroce_frwr_map,
	.reg_user_mr = reg_user_mr,
	.rereg_user_mr = rereg_user_mr,
};
