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

static void add_region(struct ibv_mr *ibv, struct ibv_pd *pd, void *addr, size_t length,
		       uint64_t iova)
{
	struct checked_mr *mr = find_region(pd->context, ibv->lkey);

	if (mr)
		unlist(&mr->object);
	mr = add_object(sizeof(*mr), &(struct object){
		.ibv = ibv, .kind = &mr_kind, .context = pd->context, .handle = ibv->handle,
		.parents = { pd },
	});
	mr->key = ibv->lkey;
	mr->address = (uintptr_t)addr;
	mr->length = length;
	mr->iova = iova;
	tree_add(&by_key, mr, compare_regions);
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
	struct ibv_mr *mr = xroce_domain_ops.reg_mr(pd, addr, length, iova, access);
	int err = errno;

	lock();
	if (mr) {
		withdraw(&refused_write);
		add_region(mr, pd, addr, length, iova);
	} else {
		explain(pd->context, "ibv_reg_mr", addr, length, iova, access, err);
	}
	unlock();
	return mr;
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
	err = xroce_domain_ops.rereg_mr(verbs, flags, pd, addr, length, access);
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

	return end_destroy(object, "ibv_dereg_mr", xroce_domain_ops.dereg_mr(mr));
}

const struct verbs_context_ops check_region_ops = {
	.dereg_mr = dereg_mr,
	.reg_mr = reg_mr,
	.rereg_mr = rereg_mr,
};
