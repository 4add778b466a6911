// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/device.h"
#include "object/window.h"
#include "verbs/mw.h"
#include "verbs/udata.h"

/* What the core allocates, and frees without waiting for RCU. */
struct xroce_ibmw {
	struct ib_mw ibmw;
	struct xroce_mr *window;
};

static int alloc_mw(struct ib_mw *ibmw, struct ib_udata *udata)
{
	struct xroce_mr *window;
	int err;

	if (xroce_udata_none(udata))
		return -EOPNOTSUPP;
	window = kzalloc(sizeof(*window), GFP_KERNEL_ACCOUNT);
	if (!window)
		return -ENOMEM;

	window->hca = to_xroce_hca(ibmw->device);
	window->pd = ibmw->pd;
	window->window_type = ibmw->type;
	err = xroce_mr_publish(window);
	if (err) {
		kfree(window);
		return err;
	}
	container_of(ibmw, struct xroce_ibmw, ibmw)->window = window;
	ibmw->rkey = window->key;
	return 0;
}

static int dealloc_mw(struct ib_mw *ibmw)
{
	struct xroce_mr *window = container_of(ibmw, struct xroce_ibmw, ibmw)->window;

	xroce_window_revoke(window);
	kfree_rcu(window, rcu);
	return 0;
}

const struct ib_device_ops xroce_mw_ops = {
	.alloc_mw = alloc_mw,
	.dealloc_mw = dealloc_mw,

	INIT_RDMA_OBJ_SIZE(ib_mw, xroce_ibmw, ibmw),
};
