// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* XRC domains, memory windows and address handles. */
#include <stdlib.h>
#include <string.h>

#include "objects.h"

static int close_xrcd(struct ibv_xrcd *ibv)
{
	struct xroce_xrcd *xrcd = (struct xroce_xrcd *)ibv;
	int err = xroce_destroy(ibv->context, IB_USER_VERBS_CMD_CLOSE_XRCD, xrcd->handle,
				(struct xroce_buffer){});

	if (err)
		return err;
	xroce_leave_domain(xrcd);
	free(xrcd);
	return 0;
}

static struct ibv_xrcd *open_xrcd(struct ibv_context *context, struct ibv_xrcd_init_attr *attr)
{
	struct ib_uverbs_open_xrcd req = { .fd = attr->fd, .oflags = attr->oflags };
	struct ib_uverbs_open_xrcd_resp resp;
	struct xroce_xrcd *xrcd;
	int err;

	if (attr->comp_mask != (IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS))
		return xroce_fail(NULL, xroce_refuse("comp_mask needs exactly FD and OFLAGS"));
	xrcd = calloc(1, sizeof(*xrcd));
	if (!xrcd)
		return NULL;
	err = COMMAND(context, IB_USER_VERBS_CMD_OPEN_XRCD, BUFFER(req), .out = BUFFER(resp));
	if (err)
		return xroce_fail(xrcd, err);
	xrcd->ibv.context = context;
	xrcd->handle = resp.xrcd_handle;
	err = xroce_join_domain(xrcd);
	if (err) {
		close_xrcd(&xrcd->ibv);
		return xroce_fail(NULL, err);
	}
	return &xrcd->ibv;
}

static struct ibv_mw *alloc_mw(struct ibv_pd *pd, enum ibv_mw_type type)
{
	struct ib_uverbs_alloc_mw req = { .pd_handle = pd->handle, .mw_type = type };
	struct ibv_mw *mw = calloc(1, sizeof(*mw));
	struct ib_uverbs_alloc_mw_resp resp;
	int err;

	if (!mw)
		return NULL;
	err = req.mw_type != type ? EINVAL :
	      COMMAND(pd->context, IB_USER_VERBS_CMD_ALLOC_MW, BUFFER(req), .out = BUFFER(resp));
	if (err)
		return xroce_fail(mw, err);
	*mw = (struct ibv_mw){
		.context = pd->context,
		.pd = pd,
		.rkey = resp.rkey,
		.handle = resp.mw_handle,
		.type = type,
	};
	return mw;
}

static int dealloc_mw(struct ibv_mw *mw)
{
	struct ib_uverbs_dealloc_mw req = { .mw_handle = mw->handle };
	int err = COMMAND(mw->context, IB_USER_VERBS_CMD_DEALLOC_MW, .in = BUFFER(req));

	if (!err)
		free(mw);
	return err;
}

static struct ibv_ah *create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct xroce_ah *ah = calloc(1, sizeof(*ah));
	struct xroce_create_ah_resp driver_resp;
	struct ib_uverbs_create_ah_resp resp;
	struct ib_uverbs_create_ah req = {
		.user_handle = (uintptr_t)ah,
		.pd_handle = pd->handle,
		.attr = {
			.grh.flow_label = attr->grh.flow_label,
			.grh.sgid_index = attr->grh.sgid_index,
			.grh.hop_limit = attr->grh.hop_limit,
			.grh.traffic_class = attr->grh.traffic_class,
			.sl = attr->sl,
			.static_rate = attr->static_rate,
			.is_global = attr->is_global,
			.port_num = attr->port_num,
		},
	};
	int err;

	memcpy(req.attr.grh.dgid, attr->grh.dgid.raw, sizeof(req.attr.grh.dgid));
	if (!ah)
		return NULL;
	err = COMMAND(pd->context, IB_USER_VERBS_CMD_CREATE_AH, BUFFER(req), BUFFER(resp),
		      .driver_out = BUFFER(driver_resp));
	if (err)
		return xroce_fail(ah, err);
	ah->ibv.handle = resp.ah_handle;
	ah->number = driver_resp.ahn;
	return &ah->ibv;
}

static int destroy_ah(struct ibv_ah *ah)
{
	return xroce_destroy_and_free(ah, ah->context, IB_USER_VERBS_CMD_DESTROY_AH, ah->handle);
}

const struct verbs_context_ops xroce_domain_ops = {
	.alloc_mw = alloc_mw,
	.close_xrcd = close_xrcd,
	.create_ah = create_ah,
	.dealloc_mw = dealloc_mw,
	.destroy_ah = destroy_ah,
	.open_xrcd = open_xrcd,
};
