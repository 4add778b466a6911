// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#define UVERBS_MODULE_NAME xroce

#include <rdma/uverbs_named_ioctl.h>
#include <rdma/uverbs_std_types.h>

#include "observe/access.h"
#include "observe/peer.h"
#include "verbs/check.h"
#include "verbs/cq.h"

static int UVERBS_HANDLER(XROCE_METHOD_QUERY_PEER)(struct uverbs_attr_bundle *attrs)
{
	struct xroce_runner *runner = to_xroce_runner(uverbs_attr_get_obj(attrs, XROCE_ATTR_QP));
	struct xroce_peer peer;

	return xroce_query_peer(runner, &peer) ?:
	       uverbs_copy_to(attrs, XROCE_ATTR_PEER, &peer, sizeof(peer));
}

static int try_access(struct ib_uobject *uobject, const struct xroce_access *access,
		      struct xroce_verdict *verdict)
{
	struct xroce_accessor who = { .pd = uobject->object, .rights = access->rights };

	if (access->flags & ~XROCE_ACCESS_CHECKSUM || access->reserved)
		return -EOPNOTSUPP;
	if (uobj_get_object_id(uobject) == UVERBS_OBJECT_QP && !access->flags)
		return xroce_try_peer_access(to_xroce_runner(uobject->object), access, verdict);
	if (uobj_get_object_id(uobject) != UVERBS_OBJECT_PD)
		return -EINVAL;

	who.hca = to_xroce_hca(who.pd->device);
	xroce_try_access(&who, access, current->mm, verdict);
	return 0;
}

static int UVERBS_HANDLER(XROCE_METHOD_TRY_ACCESS)(struct uverbs_attr_bundle *attrs)
{
	struct xroce_verdict verdict = {};
	struct xroce_access access;

	return uverbs_copy_from(&access, attrs, XROCE_ATTR_ACCESS) ?:
	       try_access(uverbs_attr_get_uobject(attrs, XROCE_ATTR_OBJECT), &access, &verdict) ?:
	       uverbs_copy_to(attrs, XROCE_ATTR_VERDICT, &verdict, sizeof(verdict));
}

static int UVERBS_HANDLER(XROCE_METHOD_NOTIFY)(struct uverbs_attr_bundle *attrs)
{
	struct ib_cq *cq = uverbs_attr_get_obj(attrs, XROCE_ATTR_CQ);

	if (xroce_cq_usable(cq))
		return -EINVAL;
	cq->comp_handler(cq, cq->cq_context);
	return 0;
}

static int UVERBS_HANDLER(XROCE_METHOD_OVERRUN)(struct uverbs_attr_bundle *attrs)
{
	struct ib_cq *cq = uverbs_attr_get_obj(attrs, XROCE_ATTR_CQ);

	if (!xroce_cq_usable(cq))
		return -EINVAL;
	xroce_cq_fail(to_xroce_cq(cq), XROCE_CAUSE_OVERRUN);
	return 0;
}

DECLARE_UVERBS_NAMED_METHOD(XROCE_METHOD_QUERY_PEER,
			    UVERBS_ATTR_IDR(XROCE_ATTR_QP, UVERBS_OBJECT_QP, UVERBS_ACCESS_READ,
					    UA_MANDATORY),
			    UVERBS_ATTR_PTR_OUT(XROCE_ATTR_PEER,
						UVERBS_ATTR_TYPE(struct xroce_peer), UA_MANDATORY));

DECLARE_UVERBS_NAMED_METHOD(XROCE_METHOD_TRY_ACCESS,
			    UVERBS_ATTR_IDR(XROCE_ATTR_OBJECT, UVERBS_IDR_ANY_OBJECT,
					    UVERBS_ACCESS_READ, UA_MANDATORY),
			    UVERBS_ATTR_PTR_IN(XROCE_ATTR_ACCESS,
					       UVERBS_ATTR_TYPE(struct xroce_access), UA_MANDATORY),
			    UVERBS_ATTR_PTR_OUT(XROCE_ATTR_VERDICT,
						UVERBS_ATTR_TYPE(struct xroce_verdict),
						UA_MANDATORY));

DECLARE_UVERBS_NAMED_METHOD(XROCE_METHOD_NOTIFY,
			    UVERBS_ATTR_IDR(XROCE_ATTR_CQ, UVERBS_OBJECT_CQ, UVERBS_ACCESS_READ,
					    UA_MANDATORY));

DECLARE_UVERBS_NAMED_METHOD(XROCE_METHOD_OVERRUN,
			    UVERBS_ATTR_IDR(XROCE_ATTR_CQ, UVERBS_OBJECT_CQ, UVERBS_ACCESS_READ,
					    UA_MANDATORY));

DECLARE_UVERBS_GLOBAL_METHODS(XROCE_OBJECT_CHECK,
			      &UVERBS_METHOD(XROCE_METHOD_QUERY_PEER),
			      &UVERBS_METHOD(XROCE_METHOD_TRY_ACCESS),
			      &UVERBS_METHOD(XROCE_METHOD_NOTIFY),
			      &UVERBS_METHOD(XROCE_METHOD_OVERRUN));

const struct uapi_definition xroce_check_definitions[] = {
	UAPI_DEF_CHAIN_OBJ_TREE_NAMED(XROCE_OBJECT_CHECK),
	{}
};
