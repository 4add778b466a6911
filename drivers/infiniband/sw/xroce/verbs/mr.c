// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "device/device.h"
#include "memory/kinds.h"
#include "object/frwr.h"
#include "verbs/dm.h"
#include "verbs/mr.h"
#include "verbs/udata.h"

#define MR_ACCESS	(IB_ACCESS_LOCAL_WRITE | XROCE_REMOTE_RIGHTS | XROCE_FLUSH_RIGHTS | \
			 IB_ACCESS_MW_BIND | IB_ACCESS_OPTIONAL)
#define USER_ACCESS	(MR_ACCESS | IB_ACCESS_HUGETLB | IB_ACCESS_ON_DEMAND)

/* What a verb asks for. @start is the position in the memory of the byte at @iova. */
struct region {
	u64 start;
	u64 iova;
	u64 length;
	int access;
};

/* Takes over @memory, which may be NULL or an ERR_PTR(). Returns an MR without a key, or that. */
static struct xroce_mr *alloc_mr(struct ib_pd *pd, struct xroce_memory *memory,
				 struct region region)
{
	struct xroce_mr *mr;

	if (IS_ERR(memory))
		return ERR_CAST(memory);
	mr = kzalloc(sizeof(*mr), GFP_KERNEL_ACCOUNT);
	if (!mr) {
		xroce_memory_put(memory);
		return ERR_PTR(-ENOMEM);
	}
	mr->hca = to_xroce_hca(pd->device);
	xroce_restrack_init(&mr->restrack, XROCE_RES_MR, &mr->ibmr.res);
	mr->pd = pd;
	mr->memory = memory;
	mr->start = region.start;
	mr->iova = region.iova;
	mr->length = region.length;
	mr->access = region.access;
	mr->persistent = region.access & IB_ACCESS_FLUSH_PERSISTENT;
	return mr;
}

static void free_mr(struct xroce_mr *mr)
{
	xroce_restrack_del(mr->hca, &mr->restrack);
	xroce_memory_put(mr->memory);
	kfree_rcu(mr, rcu);
}

static struct ib_mr *make_mr(struct ib_pd *pd, struct xroce_memory *memory, struct region region)
{
	struct xroce_mr *mr = alloc_mr(pd, memory, region);
	int err;

	if (IS_ERR(mr))
		return ERR_CAST(mr);
	mr->page_list = xroce_page_list_of(memory);
	err = xroce_restrack_add(mr->hca, &mr->restrack) ?: xroce_mr_publish(mr);
	if (err) {
		free_mr(mr);
		return ERR_PTR(err);
	}
	mr->ibmr.lkey = mr->key;
	mr->ibmr.rkey = mr->key;
	return &mr->ibmr;
}

/* The core notes these two only for ibv_reg_mr(), although it reports them for any MR. */
static struct ib_mr *make_sized_mr(struct ib_pd *pd, struct xroce_memory *memory,
				   struct region region)
{
	struct ib_mr *ibmr = make_mr(pd, memory, region);

	if (!IS_ERR(ibmr)) {
		ibmr->iova = region.iova;
		ibmr->length = region.length;
	}
	return ibmr;
}

/* Only the kernel's own PDs get a DMA MR, so no process can use its key. */
static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
	return make_mr(pd, xroce_kernel_memory(), (struct region){ 0, 0, U64_MAX, access });
}

static struct ib_mr *alloc_frwr_mr(struct ib_pd *pd, enum ib_mr_type type, u32 capacity)
{
	int err;

	if (type != IB_MR_TYPE_MEM_REG)
		return ERR_PTR(-EOPNOTSUPP);
	if (capacity > to_xroce_hca(pd->device)->profile.max_fast_reg_page_list_len)
		return ERR_PTR(-EINVAL);
	err = xroce_inject_kernel_call(pd->device, XROCE_VERB_REG_MR, NULL);
	return err ? ERR_PTR(err) : make_mr(pd, xroce_frwr_memory(capacity), (struct region){});
}

static bool fits(const struct ib_pd *pd, struct region region)
{
	return region.length <= to_xroce_hca(pd->device)->profile.max_mr_size &&
	       (!region.length || region.iova + (region.length - 1) >= region.iova);
}

static struct xroce_memory *user_memory(struct ib_pd *pd, u64 address, struct region region)
{
	const struct xroce_profile *profile = &to_xroce_hca(pd->device)->profile;
	bool paged = region.access & IB_ACCESS_ON_DEMAND;

	if (paged && profile->odp)
		return ERR_PTR(-profile->odp);
	if (paged && !address && region.length == U64_MAX) {
		if (profile->implicit_odp)
			return ERR_PTR(-profile->implicit_odp);
		if (region.iova || region.access & IB_ACCESS_HUGETLB)
			return ERR_PTR(-EINVAL);
	} else if (!fits(pd, region) || offset_in_page(address ^ region.iova)) {
		return ERR_PTR(-EINVAL);
	}
	return paged ? xroce_paged_memory(address, region.length) :
		       xroce_pinned_memory(pd->device, address, region.length, region.access);
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 address, u64 length, u64 iova,
				 int access IF_DMAH(, struct ib_dmah *dmah), struct ib_udata *udata)
{
	struct region region = { offset_in_page(address), iova, length, access };
	struct xroce_reg_mr req = {};
	/* RDS registers a process's memory from within the kernel. */
	int err = udata ? xroce_udata_read(udata, &req, sizeof(req)) : 0;

	if (err)
		return ERR_PTR(err);
	if (access & ~USER_ACCESS || req.comp_mask & ~XROCE_REG_MR_NULL || req.reserved)
		return ERR_PTR(-EOPNOTSUPP);
	if (!req.comp_mask)
		return make_mr(pd, user_memory(pd, address, region), region);

	err = to_xroce_hca(pd->device)->profile.null_mr;
	if (err || access != IB_ACCESS_LOCAL_WRITE)
		return ERR_PTR(err ? -err : -EINVAL);
	return make_mr(pd, xroce_null_memory(), region);
}

static struct ib_mr *reg_dmabuf_mr(struct ib_pd *pd, u64 offset, u64 length, u64 iova, int fd,
				   int access IF_DMAH(, struct ib_dmah *dmah),
				   struct dmabuf_attrs *attrs)
{
	struct region region = { offset, iova, length, access };
	int err = to_xroce_hca(pd->device)->profile.dmabuf;

	if (err)
		return ERR_PTR(-err);
	if (offset + length < offset || !fits(pd, region))
		return ERR_PTR(-EINVAL);
	return make_sized_mr(pd, xroce_dmabuf_memory(fd, offset + length), region);
}

/* The core has checked the range, and that the region is zero-based. */
static struct ib_mr *reg_dm_mr(struct ib_pd *pd, struct ib_dm *dm, struct ib_dm_mr_attr *attr,
			       struct uverbs_attr_bundle *attrs)
{
	if (attr->access_flags & ~(MR_ACCESS | IB_ZERO_BASED))
		return ERR_PTR(-EINVAL);
	return make_sized_mr(pd, xroce_memory_get(to_xroce_dm(dm)->memory),
			     (struct region){ attr->offset, 0, attr->length, attr->access_flags });
}

/* Pages that were pinned read-only may be shared copy-on-write, so writing needs a new pin. */
static bool needs_other_memory(const struct xroce_mr *mr, int access)
{
	return (access ^ mr->access) & IB_ACCESS_ON_DEMAND ||
	       (ib_access_writable(access) && !mr->memory->writable);
}

/*
 * Changes the MR in place, so that it keeps its keys. Whatever can fail is done on a second MR
 * first.
 */
static struct ib_mr *rereg_user_mr(struct ib_mr *ibmr, int flags, u64 address, u64 length, u64 iova,
				   int access, struct ib_pd *pd, struct ib_udata *udata)
{
	struct region region = { offset_in_page(address), iova, length, access };
	struct xroce_mr *mr = to_xroce_mr(ibmr), *next;
	struct xroce_memory *memory = NULL;
	int err;

	if (mr->hca->profile.rereg_mr)
		return ERR_PTR(-mr->hca->profile.rereg_mr);
	if (!(flags & IB_MR_REREG_ACCESS))
		region.access = mr->access;
	if (region.access & ~USER_ACCESS || xroce_udata_none(udata))
		return ERR_PTR(-EOPNOTSUPP);
	if (!mr->memory->mm || (flags & IB_MR_REREG_TRANS && !length))
		return ERR_PTR(-EINVAL);
	if (!(flags & IB_MR_REREG_TRANS)) {
		address = mr->memory->address + mr->start;
		region = (struct region){ mr->start, mr->iova, mr->length, region.access };
	}

	if (flags & IB_MR_REREG_TRANS || needs_other_memory(mr, region.access))
		memory = user_memory(pd, address, region);
	next = alloc_mr(pd, memory, region);
	if (IS_ERR(next))
		return ERR_CAST(next);
	err = xroce_mr_exchange(mr, next);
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
	.reg_dm_mr = reg_dm_mr,
	.reg_user_mr = reg_user_mr,
	.reg_user_mr_dmabuf = reg_dmabuf_mr,
	.rereg_user_mr = rereg_user_mr,
};
