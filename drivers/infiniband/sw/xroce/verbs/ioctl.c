// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#define UVERBS_MODULE_NAME xroce

#include <rdma/uverbs_named_ioctl.h>
#include <rdma/uverbs_std_types.h>

#include "net/runner.h"
#include "verbs/ioctl.h"

static int UVERBS_HANDLER(XROCE_METHOD_DOORBELL)(struct uverbs_attr_bundle *attrs)
{
	xroce_runner_kick(to_xroce_runner(uverbs_attr_get_obj(attrs, XROCE_ATTR_QP)));
	return 0;
}

/* Holding both handles proves that the process has the target open. */
static int UVERBS_HANDLER(XROCE_METHOD_LISTEN)(struct uverbs_attr_bundle *attrs)
{
	struct xroce_cq *cq = to_xroce_cq(uverbs_attr_get_obj(attrs, XROCE_ATTR_CQ));
	struct ib_qp *handle = uverbs_attr_get_obj(attrs, XROCE_ATTR_QP);
	int err;

	if (handle->qp_type != IB_QPT_XRC_TGT || !cq->listener.cq)
		return -EINVAL;
	err = xroce_listen(&cq->listener, &to_xroce_runner(handle)->qp.events, false);
	if (err)
		return err;

	/* Otherwise the creator would hear each event twice. */
	spin_lock_irq(&handle->device->qp_open_list_lock);
	handle->event_handler = NULL;
	spin_unlock_irq(&handle->device->qp_open_list_lock);
	return 0;
}

static int UVERBS_HANDLER(XROCE_METHOD_LISTEN_ARMED)(struct uverbs_attr_bundle *attrs)
{
	struct xroce_runner *runner = to_xroce_runner(uverbs_attr_get_obj(attrs, XROCE_ATTR_QP));
	struct xroce_cq *cq = to_xroce_cq(uverbs_attr_get_obj(attrs, XROCE_ATTR_CQ));
	struct xroce_qp *qp = &runner->qp;
	int err;

	if (xroce_qp_is_datagram(qp) || !cq->listener.cq)
		return -EINVAL;
	err = xroce_listen(&cq->listener, &qp->events, true);
	if (err)
		return err;

	spin_lock_bh(&runner->lock);
	if (qp->mig.state == IB_MIG_ARMED && !qp->backup.on)
		xroce_event_raise_armed(&qp->events, false);
	spin_unlock_bh(&runner->lock);
	return 0;
}

DECLARE_UVERBS_NAMED_METHOD(XROCE_METHOD_DOORBELL,
			    UVERBS_ATTR_IDR(XROCE_ATTR_QP, UVERBS_OBJECT_QP, UVERBS_ACCESS_READ,
					    UA_MANDATORY));

DECLARE_UVERBS_NAMED_METHOD(XROCE_METHOD_LISTEN,
			    UVERBS_ATTR_IDR(XROCE_ATTR_QP, UVERBS_OBJECT_QP, UVERBS_ACCESS_READ,
					    UA_MANDATORY),
			    UVERBS_ATTR_IDR(XROCE_ATTR_CQ, UVERBS_OBJECT_CQ, UVERBS_ACCESS_READ,
					    UA_MANDATORY));

DECLARE_UVERBS_NAMED_METHOD(XROCE_METHOD_LISTEN_ARMED,
			    UVERBS_ATTR_IDR(XROCE_ATTR_QP, UVERBS_OBJECT_QP, UVERBS_ACCESS_READ,
					    UA_MANDATORY),
			    UVERBS_ATTR_IDR(XROCE_ATTR_CQ, UVERBS_OBJECT_CQ, UVERBS_ACCESS_READ,
					    UA_MANDATORY));

DECLARE_UVERBS_GLOBAL_METHODS(XROCE_OBJECT_DRIVER,
			      &UVERBS_METHOD(XROCE_METHOD_DOORBELL),
			      &UVERBS_METHOD(XROCE_METHOD_LISTEN),
			      &UVERBS_METHOD(XROCE_METHOD_LISTEN_ARMED));

const struct uapi_definition xroce_ioctl_definitions[] = {
	UAPI_DEF_CHAIN_OBJ_TREE_NAMED(XROCE_OBJECT_DRIVER),
	{}
};
