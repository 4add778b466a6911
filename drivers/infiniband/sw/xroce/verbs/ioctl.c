// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#define UVERBS_MODULE_NAME xroce

#include <rdma/uverbs_named_ioctl.h>
#include <rdma/uverbs_std_types.h>

#include "inject/injector.h"
#include "object/domain.h"
#include "verbs/check.h"
#include "verbs/cq.h"
#include "verbs/dm.h"
#include "verbs/ioctl.h"

static int UVERBS_HANDLER(XROCE_METHOD_DOORBELL)(struct uverbs_attr_bundle *attrs)
{
	struct ib_ucontext *context = ib_uverbs_get_ucontext(attrs);
	u32 qpn;

	if (IS_ERR(context))
		return PTR_ERR(context);
	return uverbs_copy_from(&qpn, attrs, XROCE_ATTR_NUMBER) ?:
	       xroce_runner_doorbell(context, qpn);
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

	/* Silence the handle's own events, or the target's creator would get each one twice. */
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
	xroce_apm_repeat_armed(qp);
	spin_unlock_bh(&runner->lock);
	return 0;
}

static int UVERBS_HANDLER(XROCE_METHOD_JOIN_XRCD)(struct uverbs_attr_bundle *attrs)
{
	struct xroce_cq *cq = to_xroce_cq(uverbs_attr_get_obj(attrs, XROCE_ATTR_CQ));
	struct ib_xrcd *xrcd = uverbs_attr_get_obj(attrs, XROCE_ATTR_XRCD);

	if (!cq->listener.cq)
		return -EINVAL;
	return xroce_listen(&cq->listener, &to_xroce_xrcd(xrcd)->users, false);
}

static int UVERBS_HANDLER(XROCE_METHOD_CHECK_UNBOUND)(struct uverbs_attr_bundle *attrs)
{
	struct xroce_mr *mr = to_xroce_mr(uverbs_attr_get_obj(attrs, XROCE_ATTR_MR));

	return atomic_read(&mr->bound_mws) > 0 ? -EBUSY : 0;
}

static int UVERBS_HANDLER(XROCE_METHOD_INJECT)(struct uverbs_attr_bundle *attrs)
{
	struct ib_ucontext *context = ib_uverbs_get_ucontext(attrs);
	struct ib_qp *qp = uverbs_attr_get_obj(attrs, XROCE_ATTR_QP);
	u32 verb, errno;

	if (IS_ERR(context))
		return PTR_ERR(context);
	if (uverbs_copy_from(&verb, attrs, XROCE_ATTR_NUMBER))
		return -EINVAL;
	errno = -xroce_inject_call(to_xroce_dev(context->device), verb,
				   IS_ERR(qp) ? NULL : to_xroce_runner(qp));
	return uverbs_copy_to(attrs, XROCE_ATTR_ERRNO, &errno, sizeof(errno));
}

static int UVERBS_HANDLER(XROCE_METHOD_COPY_DM)(struct uverbs_attr_bundle *attrs)
{
	struct xroce_dm_copy copy;

	return uverbs_copy_from(&copy, attrs, XROCE_ATTR_COPY) ?:
	       xroce_dm_copy(uverbs_attr_get_obj(attrs, XROCE_ATTR_DM), &copy);
}

static int UVERBS_HANDLER(XROCE_METHOD_COUNT_DOMAINS)(struct uverbs_attr_bundle *attrs)
{
	struct ib_ucontext *context = ib_uverbs_get_ucontext(attrs);
	struct xroce_domains change;

	if (IS_ERR(context))
		return PTR_ERR(context);
	if (uverbs_copy_from(&change, attrs, XROCE_ATTR_DOMAINS))
		return -EINVAL;
	atomic_add(change.parent, &to_xroce_context(context)->parent_domains);
	atomic_add(change.thread, &to_xroce_context(context)->thread_domains);
	return 0;
}

static struct xroce_restrack *restrack_of(struct ib_uobject *uobject)
{
	void *object = uobject->object;

	switch (uobj_get_object_id(uobject)) {
	case UVERBS_OBJECT_PD:
		return &to_xroce_pd((struct ib_pd *)object)->restrack;
	case UVERBS_OBJECT_CQ:
		return xroce_cq_usable(object) ? &to_xroce_cq(object)->restrack : NULL;
	case UVERBS_OBJECT_MR:
		return &to_xroce_mr(object)->restrack;
	case UVERBS_OBJECT_SRQ:
		return &to_xroce_srq(object)->restrack;
	case UVERBS_OBJECT_QP:
		return &to_xroce_runner(object)->qp.restrack;
	case UVERBS_OBJECT_XRCD:
		return &to_xroce_xrcd((struct ib_xrcd *)object)->restrack;
	default:
		return NULL;
	}
}

static int UVERBS_HANDLER(XROCE_METHOD_IDENTIFY)(struct uverbs_attr_bundle *attrs)
{
	struct ib_uobject *uobject = uverbs_attr_get_uobject(attrs, XROCE_ATTR_OBJECT);
	struct ib_ucontext *context = ib_uverbs_get_ucontext(attrs);
	const struct xroce_restrack *restrack;
	struct xroce_label label;
	u32 number;
	int err;

	if (IS_ERR(context))
		return PTR_ERR(context);
	restrack = IS_ERR(uobject) ? &to_xroce_context(context)->restrack : restrack_of(uobject);
	if (!restrack)
		return -EINVAL;
	number = xroce_restrack_id(restrack);
	err = uverbs_copy_to(attrs, XROCE_ATTR_NUMBER, &number, sizeof(number));
	if (err || !uverbs_attr_is_valid(attrs, XROCE_ATTR_LABEL))
		return err;
	label = xroce_label_get(restrack);
	return uverbs_copy_to(attrs, XROCE_ATTR_LABEL, &label, sizeof(label));
}

static int UVERBS_HANDLER(XROCE_METHOD_LABEL)(struct uverbs_attr_bundle *attrs)
{
	struct xroce_restrack *restrack;
	struct xroce_label label;

	restrack = restrack_of(uverbs_attr_get_uobject(attrs, XROCE_ATTR_OBJECT));
	if (!restrack || restrack->kind == XROCE_RES_XRCD)
		return -EINVAL;
	return uverbs_copy_from(&label, attrs, XROCE_ATTR_LABEL) ?:
	       xroce_label_set(restrack, &label);
}

DECLARE_UVERBS_NAMED_METHOD(XROCE_METHOD_DOORBELL,
			    UVERBS_ATTR_PTR_IN(XROCE_ATTR_NUMBER, UVERBS_ATTR_TYPE(u32),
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

DECLARE_UVERBS_NAMED_METHOD(XROCE_METHOD_JOIN_XRCD,
			    UVERBS_ATTR_IDR(XROCE_ATTR_XRCD, UVERBS_OBJECT_XRCD, UVERBS_ACCESS_READ,
					    UA_MANDATORY),
			    UVERBS_ATTR_IDR(XROCE_ATTR_CQ, UVERBS_OBJECT_CQ, UVERBS_ACCESS_READ,
					    UA_MANDATORY));

DECLARE_UVERBS_NAMED_METHOD(XROCE_METHOD_CHECK_UNBOUND,
			    UVERBS_ATTR_IDR(XROCE_ATTR_MR, UVERBS_OBJECT_MR, UVERBS_ACCESS_READ,
					    UA_MANDATORY));

DECLARE_UVERBS_NAMED_METHOD(XROCE_METHOD_INJECT,
			    UVERBS_ATTR_IDR(XROCE_ATTR_QP, UVERBS_OBJECT_QP, UVERBS_ACCESS_READ,
					    UA_OPTIONAL),
			    UVERBS_ATTR_PTR_IN(XROCE_ATTR_NUMBER, UVERBS_ATTR_TYPE(u32),
					       UA_MANDATORY),
			    UVERBS_ATTR_PTR_OUT(XROCE_ATTR_ERRNO, UVERBS_ATTR_TYPE(u32),
						UA_MANDATORY));

DECLARE_UVERBS_NAMED_METHOD(XROCE_METHOD_COPY_DM,
			    UVERBS_ATTR_IDR(XROCE_ATTR_DM, UVERBS_OBJECT_DM, UVERBS_ACCESS_READ,
					    UA_MANDATORY),
			    UVERBS_ATTR_PTR_IN(XROCE_ATTR_COPY,
					       UVERBS_ATTR_TYPE(struct xroce_dm_copy),
					       UA_MANDATORY));

DECLARE_UVERBS_NAMED_METHOD(XROCE_METHOD_COUNT_DOMAINS,
			    UVERBS_ATTR_PTR_IN(XROCE_ATTR_DOMAINS,
					       UVERBS_ATTR_TYPE(struct xroce_domains),
					       UA_MANDATORY));

DECLARE_UVERBS_NAMED_METHOD(XROCE_METHOD_IDENTIFY,
			    UVERBS_ATTR_IDR(XROCE_ATTR_OBJECT, UVERBS_IDR_ANY_OBJECT,
					    UVERBS_ACCESS_READ, UA_OPTIONAL),
			    UVERBS_ATTR_PTR_OUT(XROCE_ATTR_NUMBER, UVERBS_ATTR_TYPE(u32),
						UA_MANDATORY),
			    UVERBS_ATTR_PTR_OUT(XROCE_ATTR_LABEL,
						UVERBS_ATTR_TYPE(struct xroce_label), UA_OPTIONAL));

DECLARE_UVERBS_NAMED_METHOD(XROCE_METHOD_LABEL,
			    UVERBS_ATTR_IDR(XROCE_ATTR_OBJECT, UVERBS_IDR_ANY_OBJECT,
					    UVERBS_ACCESS_READ, UA_MANDATORY),
			    UVERBS_ATTR_PTR_IN(XROCE_ATTR_LABEL,
					       UVERBS_ATTR_TYPE(struct xroce_label), UA_MANDATORY));

DECLARE_UVERBS_GLOBAL_METHODS(XROCE_OBJECT_DRIVER,
			      &UVERBS_METHOD(XROCE_METHOD_DOORBELL),
			      &UVERBS_METHOD(XROCE_METHOD_LISTEN),
			      &UVERBS_METHOD(XROCE_METHOD_LISTEN_ARMED),
			      &UVERBS_METHOD(XROCE_METHOD_IDENTIFY),
			      &UVERBS_METHOD(XROCE_METHOD_LABEL),
			      &UVERBS_METHOD(XROCE_METHOD_JOIN_XRCD),
			      &UVERBS_METHOD(XROCE_METHOD_CHECK_UNBOUND),
			      &UVERBS_METHOD(XROCE_METHOD_INJECT));

ADD_UVERBS_METHODS(dm_methods, UVERBS_OBJECT_DM, &UVERBS_METHOD(XROCE_METHOD_COPY_DM));
ADD_UVERBS_METHODS(pd_methods, UVERBS_OBJECT_PD, &UVERBS_METHOD(XROCE_METHOD_COUNT_DOMAINS));

const struct uapi_definition xroce_ioctl_definitions[] = {
	UAPI_DEF_CHAIN_OBJ_TREE_NAMED(XROCE_OBJECT_DRIVER),
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_DM, &dm_methods),
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_PD, &pd_methods),
	UAPI_DEF_CHAIN(xroce_check_definitions),
	{}
};
