// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "device/device.h"
#include "object/mw.h"
#include "verbs/mw.h"
#include "verbs/udata.h"

/* The RDMA core allocates this for an MW, and frees it without waiting for RCU. */
struct xroce_ibmw {
	struct ib_mw ibmw;
	struct xroce_mr *mw;
};

static int alloc_mw(struct ib_mw *ibmw, struct ib_udata *udata)
{
	struct xroce_hca *hca = to_xroce_hca(ibmw->device);
	struct xroce_mr *mw;
	int err;

	if (!hca->profile.max_mw || xroce_udata_none(udata))
		return -EOPNOTSUPP;
	mw = kzalloc(sizeof(*mw), GFP_KERNEL_ACCOUNT);
	if (!mw)
		return -ENOMEM;

	mw->hca = hca;
	mw->pd = ibmw->pd;
	mw->mw_type = ibmw->type;
	err = xroce_hca_take(hca, &hca->mws_left);
	if (err)
		goto err_free;
	err = xroce_mr_publish(mw);
	if (err)
		goto err_count;
	container_of(ibmw, struct xroce_ibmw, ibmw)->mw = mw;
	ibmw->rkey = mw->key;
	return 0;

err_count:
	atomic_inc(&hca->mws_left);
err_free:
	kfree(mw);
	return err;
}

static int dealloc_mw(struct ib_mw *ibmw)
{
	struct xroce_mr *mw = container_of(ibmw, struct xroce_ibmw, ibmw)->mw;

	xroce_mw_revoke(mw);
	atomic_inc(&mw->hca->mws_left);
	kfree_rcu(mw, rcu);
	return 0;
}

const struct ib_device_ops xroce_mw_ops = {
	.alloc_mw = alloc_mw,
	.dealloc_mw = dealloc_mw,

	INIT_RDMA_OBJ_SIZE(ib_mw, xroce_ibmw, ibmw),
};
