// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "device/device.h"
#include "memory/fault.h"
#include "object/mr.h"
#include "verbs/advise.h"

/* These are the errnos of ibv_advise_mr(3). */
static int errno_for(int key_error)
{
	switch (key_error) {
	case -ENOKEY:
		return -ENOENT;
	case -ERANGE:
		return -EFAULT;
	case -EXDEV:
	case -EACCES:
		return -EPERM;
	default:
		return -EINVAL;
	}
}

static int advise(const struct xroce_accessor *who, const struct ib_sge *sge, u32 flags, bool wait)
{
	struct xroce_mr *mr = xroce_mr_get(who, sge->lkey, sge->addr, sge->length);
	struct xroce_memory *memory;
	u64 position;
	int err;

	if (IS_ERR(mr))
		return errno_for(PTR_ERR(mr));
	memory = xroce_memory_get(mr->memory);
	position = xroce_mr_position(mr, sge->addr);
	xroce_mr_put(mr);

	if (!memory->ops->fetch)
		err = -EINVAL;
	else if (!sge->length)
		err = 0;
	else if (wait)
		err = memory->ops->fetch(memory, &position, position + sge->length, flags);
	else
		err = xroce_prefetch(memory, position, sge->length, flags);
	xroce_memory_put(memory);
	return err;
}

static int advise_mr(struct ib_pd *pd, enum ib_uverbs_advise_mr_advice advice, u32 flags,
		     struct ib_sge *sges, u32 count, struct uverbs_attr_bundle *attrs)
{
	struct xroce_accessor who = { .hca = to_xroce_hca(pd->device), .pd = pd };
	u32 i, fetch_flags = XROCE_FETCH_ADVISED;
	int err = -who.hca->profile.odp;

	if (advice == IB_UVERBS_ADVISE_MR_ADVICE_PREFETCH_WRITE) {
		who.rights = IB_ACCESS_LOCAL_WRITE;
		fetch_flags |= XROCE_FETCH_WRITE;
	} else if (advice == IB_UVERBS_ADVISE_MR_ADVICE_PREFETCH_NO_FAULT) {
		fetch_flags |= XROCE_FETCH_NO_FAULT;
	} else if (advice != IB_UVERBS_ADVISE_MR_ADVICE_PREFETCH) {
		return -EOPNOTSUPP;
	}
	for (i = 0; i < count && !err; i++)
		err = advise(&who, &sges[i], fetch_flags, flags & IB_UVERBS_ADVISE_MR_FLAG_FLUSH);
	return err;
}

const struct ib_device_ops xroce_advise_ops = { .advise_mr = advise_mr };
