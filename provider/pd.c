// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Protection domains, and the parent and thread domains that wrap them. Those two exist only in the
 * process. The rings are the kernel's memory, so a parent domain's allocator is never called.
 */
#include <stdlib.h>

#include "objects.h"

#define PARENT_ATTRS \
	(IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS | IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT)

struct thread_domain {
	struct ibv_td ibv;
	unsigned int users;	/* atomic */
};

struct domain {
	struct ibv_pd ibv;
	unsigned int users;		/* those that the kernel does not know of; atomic */
	struct domain *wrapped;		/* NULL unless it is a parent domain */
	struct thread_domain *td;	/* may be NULL */
};

static void count_user(unsigned int *users, int change)
{
	__atomic_add_fetch(users, change, __ATOMIC_ACQ_REL);
}

bool xroce_is_parent_domain(const struct ibv_pd *pd)
{
	return pd && ((const struct domain *)pd)->wrapped;
}

struct ibv_pd *xroce_hold_parent(struct ibv_pd *pd)
{
	if (!xroce_is_parent_domain(pd))
		return NULL;
	count_user(&((struct domain *)pd)->users, 1);
	return pd;
}

void xroce_release_parent(struct ibv_pd *parent)
{
	if (parent)
		count_user(&((struct domain *)parent)->users, -1);
}

static struct ibv_pd *alloc_pd(struct ibv_context *context)
{
	struct domain *pd = calloc(1, sizeof(*pd));
	struct ib_uverbs_alloc_pd_resp resp;
	struct ib_uverbs_alloc_pd req = {};
	int err;

	if (!pd)
		return NULL;
	err = COMMAND(context, IB_USER_VERBS_CMD_ALLOC_PD, BUFFER(req), .out = BUFFER(resp));
	if (err)
		return xroce_fail(pd, err);
	pd->ibv.handle = resp.pd_handle;
	return &pd->ibv;
}

static void count_parent(struct domain *parent, int change)
{
	count_user(&parent->wrapped->users, change);
	if (parent->td)
		count_user(&parent->td->users, change);
	xroce_count_domains(parent->ibv.context, (struct xroce_domains){ .parent = change });
}

static struct ibv_pd *alloc_parent_domain(struct ibv_context *context,
					  struct ibv_parent_domain_init_attr *attr)
{
	struct domain *parent;

	if (!attr->pd)
		return xroce_fail(NULL, xroce_refuse("pd is NULL"));
	if (attr->comp_mask & ~PARENT_ATTRS)
		return xroce_fail(NULL, xroce_refuse("comp_mask has an unknown bit"));
	parent = calloc(1, sizeof(*parent));
	if (!parent)
		return NULL;
	parent->ibv = (struct ibv_pd){ context, attr->pd->handle };
	parent->wrapped = (struct domain *)attr->pd;
	parent->td = (struct thread_domain *)attr->td;
	count_parent(parent, 1);
	return &parent->ibv;
}

static int dealloc_pd(struct ibv_pd *ibv)
{
	struct domain *pd = (struct domain *)ibv;

	if (xroce_acquire(&pd->users))
		return EBUSY;
	if (!pd->wrapped)
		return xroce_destroy_and_free(pd, ibv->context, IB_USER_VERBS_CMD_DEALLOC_PD,
					      ibv->handle);
	count_parent(pd, -1);
	free(pd);
	return 0;
}

static struct ibv_pd *import_pd(struct ibv_context *context, uint32_t handle)
{
	struct domain *pd = calloc(1, sizeof(*pd));
	int err = pd ? xroce_check_pd(context, handle) : ENOMEM;

	if (err)
		return xroce_fail(pd, err);
	pd->ibv = (struct ibv_pd){ context, handle };
	return &pd->ibv;
}

static void unimport_pd(struct ibv_pd *pd)
{
	free(pd);
}

static struct ibv_td *alloc_td(struct ibv_context *context, struct ibv_td_init_attr *attr)
{
	struct thread_domain *td;

	if (attr->comp_mask)
		return xroce_fail(NULL, xroce_refuse("comp_mask has an unknown bit"));
	td = calloc(1, sizeof(*td));
	if (!td)
		return NULL;
	td->ibv.context = context;
	xroce_count_domains(context, (struct xroce_domains){ .thread = 1 });
	return &td->ibv;
}

static int dealloc_td(struct ibv_td *td)
{
	if (xroce_acquire(&((struct thread_domain *)td)->users))
		return EBUSY;
	xroce_count_domains(td->context, (struct xroce_domains){ .thread = -1 });
	free(td);
	return 0;
}

const struct verbs_context_ops xroce_pd_ops = {
	.alloc_parent_domain = alloc_parent_domain,
	.alloc_pd = alloc_pd,
	.alloc_td = alloc_td,
	.dealloc_pd = dealloc_pd,
	.dealloc_td = dealloc_td,
	.import_pd = import_pd,
	.unimport_pd = unimport_pd,
};
