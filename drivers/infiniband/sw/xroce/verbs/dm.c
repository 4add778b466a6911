// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "device/device.h"
#include "memory/kinds.h"
#include "object/domain.h"
#include "verbs/dm.h"

#define COPY_ALIGNMENT	4

static int reserve(struct xroce_hca *hca, u64 length)
{
	int size = ALIGN(length, XROCE_DM_BLOCK), left = atomic_read(&hca->dm_left);

	do {
		if (left < size)
			return xroce_hca_errno(hca, -EDQUOT);
	} while (!atomic_try_cmpxchg(&hca->dm_left, &left, left - size));
	return 0;
}

static void unreserve(struct xroce_hca *hca, u64 length)
{
	atomic_add(ALIGN(length, XROCE_DM_BLOCK), &hca->dm_left);
}

static struct ib_dm *alloc_dm(struct ib_device *ibdev, struct ib_ucontext *context,
			      struct ib_dm_alloc_attr *attr, struct uverbs_attr_bundle *attrs)
{
	struct xroce_hca *hca = to_xroce_hca(ibdev);
	struct xroce_memory *memory;
	struct xroce_dm *dm;
	int err;

	if (!hca->profile.max_dm_size)
		return ERR_PTR(-EOPNOTSUPP);
	if (!attr->length || attr->length > hca->profile.max_dm_size ||
	    attr->alignment > PAGE_SHIFT)
		return ERR_PTR(-EINVAL);
	err = READ_ONCE(hca->failed) ? -EIO : reserve(hca, attr->length);
	if (err)
		return ERR_PTR(err);

	dm = kzalloc(sizeof(*dm), GFP_KERNEL_ACCOUNT);
	memory = dm ? xroce_device_memory(attr->length) : ERR_PTR(-ENOMEM);
	if (IS_ERR(memory)) {
		kfree(dm);
		unreserve(hca, attr->length);
		return ERR_CAST(memory);
	}
	dm->memory = memory;
	dm->context = to_xroce_context(context);
	atomic_add(attr->length, &dm->context->dm_bytes);
	return &dm->ibdm;
}

static int dealloc_dm(struct ib_dm *ibdm, struct uverbs_attr_bundle *attrs)
{
	struct xroce_dm *dm = to_xroce_dm(ibdm);

	atomic_sub(ibdm->length, &dm->context->dm_bytes);
	unreserve(to_xroce_hca(ibdm->device), ibdm->length);
	xroce_memory_put(dm->memory);
	kfree(dm);
	return 0;
}

/* The errnos are those of mlx5's provider. */
int xroce_dm_copy(struct ib_dm *ibdm, const struct xroce_dm_copy *copy)
{
	if (copy->to_device > 1 || copy->reserved)
		return -EOPNOTSUPP;
	if (copy->length > ibdm->length || copy->offset > ibdm->length - copy->length)
		return -EFAULT;
	if (!IS_ALIGNED(copy->offset | copy->length, COPY_ALIGNMENT))
		return -EINVAL;
	return xroce_device_memory_copy(to_xroce_dm(ibdm)->memory, copy->offset,
					u64_to_user_ptr(copy->address), copy->length,
					copy->to_device);
}

const struct ib_device_ops xroce_dm_ops = {
	.alloc_dm = alloc_dm,
	.dealloc_dm = dealloc_dm,
};
