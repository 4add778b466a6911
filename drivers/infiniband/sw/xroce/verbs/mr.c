// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <rdma/ib_umem.h>

#include "net/device.h"
#include "object/mr.h"
#include "verbs/mr.h"
#include "verbs/udata.h"

#define MR_ACCESS	(IB_ACCESS_LOCAL_WRITE | XROCE_REMOTE_RIGHTS | IB_ACCESS_MW_BIND | \
			 IB_ACCESS_HUGETLB | IB_ACCESS_OPTIONAL)

static struct xroce_mr *alloc_mr(struct ib_pd *pd, u64 iova, u64 length, int access)
{
	struct xroce_mr *mr = kzalloc(sizeof(*mr), GFP_KERNEL_ACCOUNT);

	if (!mr)
		return NULL;
	mr->hca = to_xroce_hca(pd->device);
	mr->pd = pd;
	mr->iova = iova;
	mr->page_offset = offset_in_page(iova);
	mr->length = length;
	mr->access = access;
	return mr;
}

static void free_mr(struct xroce_mr *mr)
{
	kvfree(mr->pages);
	ib_umem_release(mr->umem);
	kfree_rcu(mr, rcu);
}

/* Publishes @mr unless @err says that setting it up has failed. */
static struct ib_mr *finish_mr(struct xroce_mr *mr, int err)
{
	err = err ?: xroce_mr_publish(mr);
	if (err) {
		free_mr(mr);
		return ERR_PTR(err);
	}
	mr->ibmr.lkey = mr->key;
	mr->ibmr.rkey = mr->key;
	return &mr->ibmr;
}

/* Only the kernel's own PDs get one, so no process can use its key. */
static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
	struct xroce_mr *mr = alloc_mr(pd, 0, U64_MAX, access);

	return mr ? finish_mr(mr, 0) : ERR_PTR(-ENOMEM);
}

static int pin_pages(struct xroce_mr *mr, struct ib_device *ibdev, u64 start)
{
	struct ib_umem *umem = ib_umem_get(ibdev, start, mr->length, mr->access);
	struct sg_page_iter iter;
	size_t i = 0;

	if (IS_ERR(umem))
		return PTR_ERR(umem);
	mr->umem = umem;
	mr->pages = kvmalloc_array(ib_umem_num_pages(umem), sizeof(*mr->pages),
				   GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!mr->pages)
		return -ENOMEM;
	for_each_sgtable_page(&umem->sgt_append.sgt, &iter, 0)
		mr->pages[i++] = sg_page_iter_page(&iter);
	return 0;
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				 struct ib_udata *udata)
{
	struct xroce_mr *mr;

	if (access & ~MR_ACCESS || xroce_udata_none(udata))
		return ERR_PTR(-EOPNOTSUPP);
	if (!length || iova + (length - 1) < iova || offset_in_page(start ^ iova))
		return ERR_PTR(-EINVAL);

	mr = alloc_mr(pd, iova, length, access);
	return mr ? finish_mr(mr, pin_pages(mr, pd->device, start)) : ERR_PTR(-ENOMEM);
}

static int dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct xroce_mr *mr = container_of(ibmr, struct xroce_mr, ibmr);
	int err = xroce_mr_revoke(mr);

	if (!err)
		free_mr(mr);
	return err;
}

const struct ib_device_ops xroce_mr_ops = {
	.dereg_mr = dereg_mr,
	.get_dma_mr = get_dma_mr,
	.reg_user_mr = reg_user_mr,
};
