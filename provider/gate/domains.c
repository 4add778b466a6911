// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The gate for queries, domains and address handles. */
#include "gate.h"

static int query_device(struct ibv_context *context, const struct ibv_query_device_ex_input *input,
			struct ibv_device_attr_ex *attr, size_t size)
{
	return failure(context, XROCE_VERB_QUERY_DEVICE, NULL) ?:
	       inner(context)->query_device_ex(context, input, attr, size);
}

static int query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr)
{
	return failure(context, XROCE_VERB_QUERY_PORT, NULL) ?:
	       inner(context)->query_port(context, port, attr);
}

static int query_rt_values(struct ibv_context *context, struct ibv_values_ex *values)
{
	return lacks(context, SETTING(timestamps)) ?:
	       inner(context)->query_rt_values(context, values);
}

static struct ibv_pd *alloc_pd(struct ibv_context *context)
{
	if (failure(context, XROCE_VERB_ALLOC_PD, NULL))
		return NULL;
	return made(context, inner(context)->alloc_pd(context), SETTING(max_pd));
}

static int dealloc_pd(struct ibv_pd *pd)
{
	return failure(pd->context, XROCE_VERB_DEALLOC_PD, NULL) ?:
	       inner(pd->context)->dealloc_pd(pd);
}

static struct ibv_xrcd *open_xrcd(struct ibv_context *context, struct ibv_xrcd_init_attr *attr)
{
	if (lacks(context, SETTING(xrc)) || failure(context, XROCE_VERB_OPEN_XRCD, NULL))
		return NULL;
	return inner(context)->open_xrcd(context, attr);
}

static int close_xrcd(struct ibv_xrcd *xrcd)
{
	return failure(xrcd->context, XROCE_VERB_CLOSE_XRCD, NULL) ?:
	       inner(xrcd->context)->close_xrcd(xrcd);
}

static struct ibv_ah *create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	if (failure(pd->context, XROCE_VERB_CREATE_AH, NULL))
		return NULL;
	return made(pd->context, inner(pd->context)->create_ah(pd, attr), SETTING(max_ah));
}

static int destroy_ah(struct ibv_ah *ah)
{
	return failure(ah->context, XROCE_VERB_DESTROY_AH, NULL) ?:
	       inner(ah->context)->destroy_ah(ah);
}

static struct ibv_pd *import_pd(struct ibv_context *context, uint32_t handle)
{
	if (failure(context, XROCE_VERB_IMPORT_PD, NULL))
		return NULL;
	return inner(context)->import_pd(context, handle);
}

static struct ibv_pd *alloc_parent_domain(struct ibv_context *context,
					  struct ibv_parent_domain_init_attr *attr)
{
	if (lacks(context, SETTING(parent_domain)) ||
	    failure(context, XROCE_VERB_ALLOC_PARENT_DOMAIN, NULL))
		return NULL;
	return inner(context)->alloc_parent_domain(context, attr);
}

static struct ibv_td *alloc_td(struct ibv_context *context, struct ibv_td_init_attr *attr)
{
	if (lacks(context, SETTING(parent_domain)) || failure(context, XROCE_VERB_ALLOC_TD, NULL))
		return NULL;
	return inner(context)->alloc_td(context, attr);
}

static int dealloc_td(struct ibv_td *td)
{
	return failure(td->context, XROCE_VERB_DEALLOC_TD, NULL) ?:
	       inner(td->context)->dealloc_td(td);
}

const struct verbs_context_ops xroce_gate_domain_ops = {
	.alloc_parent_domain = alloc_parent_domain,
	.alloc_pd = alloc_pd,
	.alloc_td = alloc_td,
	.close_xrcd = close_xrcd,
	.create_ah = create_ah,
	.dealloc_pd = dealloc_pd,
	.dealloc_td = dealloc_td,
	.destroy_ah = destroy_ah,
	.import_pd = import_pd,
	.open_xrcd = open_xrcd,
	.query_device_ex = query_device,
	.query_port = query_port,
	.query_rt_values = query_rt_values,
};
