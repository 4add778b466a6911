// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The gate for regions, windows and device memory. */
#include "../check/check.h"
#include "gate.h"

static struct ibv_mr *reg_mr(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
			     int access)
{
	struct ibv_context *context = pd->context;
	bool paged = access & IBV_ACCESS_ON_DEMAND;

	if ((paged && lacks(context, SETTING(odp))) ||
	    (paged && length == SIZE_MAX && lacks(context, SETTING(implicit_odp))) ||
	    failure(context, XROCE_VERB_REG_MR, NULL))
		return NULL;
	return made(context, inner(context)->reg_mr(pd, addr, length, iova, access),
		    SETTING(max_mr));
}

static int rereg_mr(struct verbs_mr *mr, int flags, struct ibv_pd *pd, void *addr, size_t length,
		    int access)
{
	struct ibv_context *context = mr->mr.context;

	return lacks(context, SETTING(rereg_mr)) ?: failure(context, XROCE_VERB_REREG_MR, NULL) ?:
	       inner(context)->rereg_mr(mr, flags, pd, addr, length, access);
}

static int dereg_mr(struct verbs_mr *mr)
{
	return failure(mr->mr.context, XROCE_VERB_DEREG_MR, NULL) ?:
	       inner(mr->mr.context)->dereg_mr(mr);
}

static struct ibv_mw *alloc_mw(struct ibv_pd *pd, enum ibv_mw_type type)
{
	struct ibv_context *context = pd->context;

	if (has_none(context, SETTING(max_mw), "memory windows") ||
	    failure(context, XROCE_VERB_ALLOC_MW, NULL))
		return NULL;
	return made(context, inner(context)->alloc_mw(pd, type), SETTING(max_mw));
}

static int dealloc_mw(struct ibv_mw *mw)
{
	return failure(mw->context, XROCE_VERB_DEALLOC_MW, NULL) ?:
	       inner(mw->context)->dealloc_mw(mw);
}

static int advise_mr(struct ibv_pd *pd, enum ibv_advise_mr_advice advice, uint32_t flags,
		     struct ibv_sge *sges, uint32_t count)
{
	return lacks(pd->context, SETTING(odp)) ?:
	       failure(pd->context, XROCE_VERB_ADVISE_MR, NULL) ?:
	       inner(pd->context)->advise_mr(pd, advice, flags, sges, count);
}

static struct ibv_mr *reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
				    uint64_t iova, int fd, int access)
{
	struct ibv_context *context = pd->context;

	if (lacks(context, SETTING(dmabuf)) || failure(context, XROCE_VERB_REG_DMABUF_MR, NULL))
		return NULL;
	return made(context, inner(context)->reg_dmabuf_mr(pd, offset, length, iova, fd, access),
		    SETTING(max_mr));
}

static struct ibv_mr *alloc_null_mr(struct ibv_pd *pd)
{
	struct ibv_context *context = pd->context;

	if (lacks(context, SETTING(null_mr)) || failure(context, XROCE_VERB_ALLOC_NULL_MR, NULL))
		return NULL;
	return made(context, inner(context)->alloc_null_mr(pd), SETTING(max_mr));
}

static struct ibv_mr *import_mr(struct ibv_pd *pd, uint32_t handle)
{
	if (failure(pd->context, XROCE_VERB_IMPORT_MR, NULL))
		return NULL;
	return inner(pd->context)->import_mr(pd, handle);
}

static int copy_dm(struct ibv_dm *dm, struct xroce_dm_copy copy)
{
	int err = xroce_copy_dm(dm, copy);

	if (err && xroce_context(dm->context)->checked)
		xroce_check_dm_copy(dm, &copy, err);
	return err;
}

static int memcpy_to_dm(struct ibv_dm *dm, uint64_t offset, const void *from, size_t length)
{
	struct xroce_dm_copy copy = { offset, (uintptr_t)from, length, .to_device = true };

	return by_rule(dm->context, XROCE_VERB_MEMCPY_TO_DM, NULL) ?: copy_dm(dm, copy);
}

static int memcpy_from_dm(void *to, struct ibv_dm *dm, uint64_t offset, size_t length)
{
	struct xroce_dm_copy copy = { offset, (uintptr_t)to, length, .to_device = false };

	return by_rule(dm->context, XROCE_VERB_MEMCPY_FROM_DM, NULL) ?: copy_dm(dm, copy);
}

static struct ibv_dm *add_copies(struct ibv_dm *dm)
{
	if (dm) {
		dm->memcpy_to_dm = memcpy_to_dm;
		dm->memcpy_from_dm = memcpy_from_dm;
	}
	return dm;
}

static struct ibv_dm *alloc_dm(struct ibv_context *context, struct ibv_alloc_dm_attr *attr)
{
	if (has_none(context, SETTING(max_dm_size), "device memory") ||
	    failure(context, XROCE_VERB_ALLOC_DM, NULL))
		return NULL;
	return add_copies(made(context, inner(context)->alloc_dm(context, attr),
			       SETTING(max_dm_size)));
}

static struct ibv_dm *import_dm(struct ibv_context *context, uint32_t handle)
{
	if (failure(context, XROCE_VERB_IMPORT_DM, NULL))
		return NULL;
	return add_copies(inner(context)->import_dm(context, handle));
}

static int free_dm(struct ibv_dm *dm)
{
	return failure(dm->context, XROCE_VERB_FREE_DM, NULL) ?: inner(dm->context)->free_dm(dm);
}

static struct ibv_mr *reg_dm_mr(struct ibv_pd *pd, struct ibv_dm *dm, uint64_t offset,
				size_t length, unsigned int access)
{
	struct ibv_context *context = pd->context;

	if (failure(context, XROCE_VERB_REG_DM_MR, NULL))
		return NULL;
	return made(context, inner(context)->reg_dm_mr(pd, dm, offset, length, access),
		    SETTING(max_mr));
}

const struct verbs_context_ops xroce_gate_memory_ops = {
	.advise_mr = advise_mr,
	.alloc_dm = alloc_dm,
	.alloc_mw = alloc_mw,
	.alloc_null_mr = alloc_null_mr,
	.dealloc_mw = dealloc_mw,
	.dereg_mr = dereg_mr,
	.free_dm = free_dm,
	.import_dm = import_dm,
	.import_mr = import_mr,
	.reg_dm_mr = reg_dm_mr,
	.reg_dmabuf_mr = reg_dmabuf_mr,
	.reg_mr = reg_mr,
	.rereg_mr = rereg_mr,
};
