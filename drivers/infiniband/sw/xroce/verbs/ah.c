// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/routing.h"
#include "verbs/ah.h"
#include "verbs/udata.h"

static int destroy_ah(struct ib_ah *ibah, u32 flags)
{
	struct xroce_ah *ah = to_xroce_ah(ibah);

	xroce_table_remove(&to_xroce_hca(ibah->device)->ahs, ah->number);
	kfree_rcu(ah, rcu);
	return 0;
}

static int create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	gfp_t gfp = init->flags & RDMA_CREATE_AH_SLEEPABLE ? GFP_KERNEL : GFP_ATOMIC;
	struct xroce_create_ah_resp resp = {};
	struct xroce_ah *ah;
	int err;

	if (xroce_udata_none(udata))
		return -EOPNOTSUPP;
	ah = kzalloc(sizeof(*ah), udata ? GFP_KERNEL_ACCOUNT : gfp);
	if (!ah)
		return -ENOMEM;
	ah->pd = ibah->pd;
	err = xroce_flow_init(&ah->flow, init->ah_attr, init->ah_attr->grh.sgid_attr) ?:
	      xroce_table_add(&to_xroce_hca(ibah->device)->ahs, ah, &ah->number, gfp);
	if (err) {
		kfree(ah);
		return xroce_hca_errno(to_xroce_hca(ibah->device), err);
	}
	container_of(ibah, struct xroce_ibah, ibah)->ah = ah;

	resp.ahn = ah->number;
	err = udata ? xroce_udata_write(udata, &resp, sizeof(resp)) : 0;
	if (err)
		destroy_ah(ibah, 0);
	return err;
}

const struct ib_device_ops xroce_ah_ops = {
	.create_ah = create_ah,
	.create_user_ah = create_ah,
	.destroy_ah = destroy_ah,

	INIT_RDMA_OBJ_SIZE(ib_ah, xroce_ibah, ibah),
};
