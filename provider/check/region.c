// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The checker's verbs for memory regions, and its table of their keys. */
#include <search.h>
#include <stdlib.h>

#include "buffer.h"
#include "refusal.h"

/* So many deregistered regions are remembered, to explain a key that is used afterwards. */
#define REMEMBERED	64

static void *by_key;
/* Libraries ask for write access first, and try again without it. */
static uint64_t *refused_write;

static int compare_regions(const void *left, const void *right)
{
	const struct checked_mr *a = left, *b = right;

	return order_of(a->key, b->key) ?:
	       a->object.context ? order_of(a->object.context, b->object.context) : 0;
}

struct checked_mr *find_region(const struct ibv_context *context, uint32_t key)
{
	struct checked_mr wanted = { .object.context = (void *)context, .key = key };

	return tree_find(&by_key, &wanted, compare_regions);
}

static void unlist(struct object *object)
{
	struct checked_mr *mr = (struct checked_mr *)object;

	if (find_region(object->context, mr->key) == mr)
		tdelete(mr, &by_key, compare_regions);
}

static void keep_name(struct object *object)
{
	struct name name = name_of(object);

	object->last_name = object->last_name ?: allocate(sizeof(name));
	*object->last_name = name;
}

static void before_dereg(struct object *object)
{
	check_region_unused((struct checked_mr *)object, "ibv_dereg_mr");
	keep_name(object);
}

static void remember(struct object *object)
{
	static struct object *remembered[REMEMBERED];
	static unsigned int next;

	if (!object->last_name)
		keep_name(object);
	if (((struct checked_mr *)object)->unimported)
		return;
	((struct checked_mr *)object)->deregistered = current_site();
	put_object(remembered[next % REMEMBERED]);
	remembered[next++ % REMEMBERED] = hold_object(object);
}

static const struct object_kind mr_kind = {
	.word = "mr",
	.numbered = true,
	.before_destroy = before_dereg,
	.after_destroy = remember,
	.release = unlist,
};

static struct checked_mr *add_region(struct ibv_mr *ibv, struct ibv_pd *pd, uint64_t address,
				     size_t length, uint64_t iova)
{
	struct checked_mr *mr = find_region(pd->context, ibv->lkey);

	if (mr)
		unlist(&mr->object);
	mr = add_object(sizeof(*mr), &(struct object){
		.ibv = ibv, .kind = &mr_kind, .context = pd->context, .handle = ibv->handle,
		.parents = { pd },
	});
	mr->key = ibv->lkey;
	mr->address = address;
	mr->length = length;
	mr->iova = iova;
	tree_add(&by_key, mr, compare_regions);
	return mr;
}

/*
 * For a region whose bytes the process has at no known address. They get addresses that no process
 * has, so that overlaps within the region still show. If @ibv is NULL, it reports why.
 */
static struct ibv_mr *add_foreign(struct ibv_mr *ibv, const char *verb, size_t length,
				  uint64_t iova, const struct ibv_dm *dm)
{
	static uint64_t next = 1ULL << 63;
	struct checked_mr *mr;

	lock();
	if (ibv) {
		length = length == SIZE_MAX ? 0 : length;
		mr = add_region(ibv, ibv->pd, next, length, iova);
		mr->object.parents[1] = dm;
		mr->foreign = true;
		next = (next + length) | 1ULL << 63;
	} else {
		report_refusal(verb, NULL, NULL);
	}
	unlock();
	return ibv;
}

static void explain(struct ibv_context *context, const char *verb, void *addr, size_t length,
		    uint64_t iova, int access, int err)
{
	bool explained = explain_registration(context, addr, length, iova, access, err);

	if (!explained && err == EFAULT)
		xroce_refuse("the %zu bytes at %p are read-only, or are those of a mapped file",
			     length, addr);
	report_refusal(verb, NULL, explained ? NULL : &refused_write);
}

static struct ibv_mr *reg_mr(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
			     int access)
{
	struct ibv_mr *mr = xroce_mr_ops.reg_mr(pd, addr, length, iova, access);
	int err = errno;

	lock();
	if (mr) {
		withdraw(&refused_write);
		add_region(mr, pd, (uintptr_t)addr, length, iova);
	} else {
		explain(pd->context, "ibv_reg_mr", addr, length, iova, access, err);
	}
	unlock();
	return mr;
}

static struct ibv_mr *reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
				    uint64_t iova, int fd, int access)
{
	struct ibv_mr *mr = xroce_mr_ops.reg_dmabuf_mr(pd, offset, length, iova, fd, access);

	/* Libraries pass -1 to learn whether the verb exists. */
	if (!mr && fd != -1)
		explain_dmabuf(offset, length, iova, fd, access);
	return add_foreign(mr, "ibv_reg_dmabuf_mr", length, iova, NULL);
}

static struct ibv_mr *reg_dm_mr(struct ibv_pd *pd, struct ibv_dm *dm, uint64_t offset,
				size_t length, unsigned int access)
{
	struct ibv_mr *mr = xroce_mr_ops.reg_dm_mr(pd, dm, offset, length, access);

	if (!mr && errno == EINVAL && !explain_rights(access))
		xroce_refuse(access & IBV_ACCESS_ZERO_BASED ?
			     "it is not within the device memory, or access has a wrong bit" :
			     "access lacks IBV_ACCESS_ZERO_BASED");
	return add_foreign(mr, "ibv_reg_dm_mr", length, 0, dm);
}

static struct ibv_mr *alloc_null_mr(struct ibv_pd *pd)
{
	return add_foreign(xroce_mr_ops.alloc_null_mr(pd), "ibv_alloc_null_mr", 0, 0, NULL);
}

static struct ibv_mr *import_mr(struct ibv_pd *pd, uint32_t handle)
{
	struct ibv_mr *mr = xroce_mr_ops.import_mr(pd, handle);
	uint64_t iova = 0;

	if (mr)
		xroce_query_mr(mr, &iova);
	else
		explain_handle("region", handle);
	return add_foreign(mr, "ibv_import_mr", mr ? mr->length : 0, iova, NULL);
}

/* Requests that use it go on as before. */
static void unimport_mr(struct ibv_mr *ibv)
{
	struct checked_mr *mr;

	lock();
	mr = find_object(ibv);
	if (mr) {
		mr->unimported = true;
		unlist(&mr->object);
		forget_object(&mr->object);
	}
	unlock();
	xroce_mr_ops.unimport_mr(ibv);
}

/* An address that is not mapped is no mistake: advice may come too late. */
static int advise_mr(struct ibv_pd *pd, enum ibv_advise_mr_advice advice, uint32_t flags,
		     struct ibv_sge *sges, uint32_t count)
{
	int err = xroce_mr_ops.advise_mr(pd, advice, flags, sges, count);

	if (err == ENOENT)
		xroce_refuse("an lkey is not that of any region");
	else if (err == EPERM)
		xroce_refuse("a region is of another PD, or lacks IBV_ACCESS_LOCAL_WRITE");
	else if (err == EINVAL && !*xroce_refusal)
		xroce_refuse("a region lacks IBV_ACCESS_ON_DEMAND, or flags has an unknown bit");
	return report_if_refused("ibv_advise_mr", NULL, err);
}

static int rereg_mr(struct verbs_mr *verbs, int flags, struct ibv_pd *pd, void *addr, size_t length,
		    int access)
{
	bool moves = flags & IBV_REREG_MR_CHANGE_TRANSLATION;
	struct checked_mr *mr;
	int err;

	lock();
	mr = find_object(verbs);
	check_region_unused(mr, "ibv_rereg_mr");
	err = xroce_mr_ops.rereg_mr(verbs, flags, pd, addr, length, access);
	if (!err && flags & IBV_REREG_MR_CHANGE_PD)
		mr->object.parents[0] = pd;
	if (!err && moves) {
		mr->object.created = current_site();
		mr->address = (uintptr_t)addr;
		mr->iova = mr->address;
		mr->length = length;
	}
	if (err)
		explain(verbs->mr.context, "ibv_rereg_mr", moves ? addr : NULL, moves ? length : 0,
			moves ? (uintptr_t)addr : 0, access, err);
	unlock();
	if (err)
		errno = err;
	return err;
}

static int dereg_mr(struct verbs_mr *mr)
{
	struct object *object = begin_destroy(mr);

	return end_destroy(object, "ibv_dereg_mr", xroce_mr_ops.dereg_mr(mr));
}

const struct verbs_context_ops check_region_ops = {
	.advise_mr = advise_mr,
	.alloc_null_mr = alloc_null_mr,
	.dereg_mr = dereg_mr,
	.import_mr = import_mr,
	.reg_dm_mr = reg_dm_mr,
	.reg_dmabuf_mr = reg_dmabuf_mr,
	.reg_mr = reg_mr,
	.rereg_mr = rereg_mr,
	.unimport_mr = unimport_mr,
};
