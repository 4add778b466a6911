// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The verbs as a program calls them. A call that is to fail ends here, before it can change
 * anything: by an injection rule, under `xroce check --fail-each`, or because the device's profile
 * lacks it. The provider and the checker call each other's verbs directly, so only the program's
 * own calls count.
 */
#include "check/check.h"
#include "objects.h"

/* The device's count of them when this thread's call began. */
static __thread uint32_t exhaustions;

static const struct verbs_context_ops *inner(struct ibv_context *context)
{
	return &xroce_context(context)->inner;
}

static int by_rule(struct ibv_context *context, enum xroce_verb verb, const struct ibv_qp *qp)
{
	const __u8 *injected = &xroce_context(context)->page->injected[verb];

	return __atomic_load_n(injected, __ATOMIC_RELAXED) ? xroce_inject(context, verb, qp) : 0;
}

/* Returns the errno with which the call of a control verb is to fail, or 0. It sets errno too. */
static int failure(struct ibv_context *context, enum xroce_verb verb, const struct ibv_qp *qp)
{
	int err = by_rule(context, verb, qp);

	if (!err && xroce_context(context)->checked)
		err = xroce_check_call(verb);
	exhaustions = xroce_acquire(&xroce_context(context)->page->exhaustions);
	if (err)
		errno = err;
	return err;
}

struct setting {
	const char *name;
	size_t offset;
};

#define SETTING(name)	((struct setting){ #name, offsetof(struct xroce_profile, name) })

static uint64_t value_of(struct ibv_context *context, struct setting setting)
{
	return *(const __u64 *)((const char *)xroce_profile(context) + setting.offset);
}

static int refuse(struct ibv_context *context, int err, const char *what)
{
	if (xroce_context(context)->checked)
		xroce_check_limit("%s (profile %s) has no %s", context->device->name,
				  xroce_profile(context)->name, what);
	errno = err;
	return err;
}

/* Returns the errno for a feature that the device lacks, or 0. */
static int lacks(struct ibv_context *context, struct setting feature)
{
	int err = value_of(context, feature);

	return err ? refuse(context, err, feature.name) : 0;
}

static int has_none(struct ibv_context *context, struct setting limit, const char *objects)
{
	return value_of(context, limit) ? 0 : refuse(context, EOPNOTSUPP, objects);
}

/* Returns @object, which a verb has made unless the device had reached @limit. */
static void *made(struct ibv_context *context, void *object, struct setting limit)
{
	if (!object && xroce_context(context)->checked &&
	    exhaustions != xroce_acquire(&xroce_context(context)->page->exhaustions))
		xroce_check_limit("%s (profile %s) has reached its %s of %llu",
				  context->device->name, xroce_profile(context)->name, limit.name,
				  (unsigned long long)value_of(context, limit));
	return object;
}

int xroce_gate_open(struct ibv_context *context)
{
	return failure(context, XROCE_VERB_OPEN_DEVICE, NULL);
}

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

static struct ibv_mr *reg_mr(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
			     int access)
{
	struct ibv_context *context = pd->context;

	if (failure(context, XROCE_VERB_REG_MR, NULL))
		return NULL;
	return made(context, inner(context)->reg_mr(pd, addr, length, iova, access),
		    SETTING(max_mr));
}

static int rereg_mr(struct verbs_mr *mr, int flags, struct ibv_pd *pd, void *addr, size_t length,
		    int access)
{
	struct ibv_context *context = mr->mr.context;

	return lacks(context, SETTING(rereg_mr)) ?: failure(context, XROCE_VERB_REREG_MR, NULL) ?:
	       inner(context)->rereg_mr(mr, flags, pd, addr, length, access);
}

static int dereg_mr(struct verbs_mr *mr)
{
	return failure(mr->mr.context, XROCE_VERB_DEREG_MR, NULL) ?:
	       inner(mr->mr.context)->dereg_mr(mr);
}

static struct ibv_mw *alloc_mw(struct ibv_pd *pd, enum ibv_mw_type type)
{
	struct ibv_context *context = pd->context;

	if (has_none(context, SETTING(max_mw), "memory windows") ||
	    failure(context, XROCE_VERB_ALLOC_MW, NULL))
		return NULL;
	return made(context, inner(context)->alloc_mw(pd, type), SETTING(max_mw));
}

static int dealloc_mw(struct ibv_mw *mw)
{
	return failure(mw->context, XROCE_VERB_DEALLOC_MW, NULL) ?:
	       inner(mw->context)->dealloc_mw(mw);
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

static struct ibv_cq *create_cq(struct ibv_context *context, int cqe,
				struct ibv_comp_channel *channel, int vector)
{
	if (failure(context, XROCE_VERB_CREATE_CQ, NULL))
		return NULL;
	return made(context, inner(context)->create_cq(context, cqe, channel, vector),
		    SETTING(max_cq));
}

static struct ibv_cq_ex *create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr)
{
	if (lacks(context, SETTING(create_cq_ex)) ||
	    (attr->wc_flags & XROCE_TIMESTAMPS && lacks(context, SETTING(timestamps))) ||
	    failure(context, XROCE_VERB_CREATE_CQ, NULL))
		return NULL;
	return made(context, inner(context)->create_cq_ex(context, attr), SETTING(max_cq));
}

static int resize_cq(struct ibv_cq *cq, int cqe)
{
	return lacks(cq->context, SETTING(resize_cq)) ?:
	       failure(cq->context, XROCE_VERB_RESIZE_CQ, NULL) ?:
	       inner(cq->context)->resize_cq(cq, cqe);
}

static int destroy_cq(struct ibv_cq *cq)
{
	return failure(cq->context, XROCE_VERB_DESTROY_CQ, NULL) ?:
	       inner(cq->context)->destroy_cq(cq);
}

/* ibv_create_srq() comes here too, and likewise for a QP. */
static struct ibv_srq *create_srq_ex(struct ibv_context *context, struct ibv_srq_init_attr_ex *attr)
{
	if (has_none(context, SETTING(max_srq), "SRQs") ||
	    failure(context, XROCE_VERB_CREATE_SRQ, NULL))
		return NULL;
	return made(context, inner(context)->create_srq_ex(context, attr), SETTING(max_srq));
}

static int modify_srq(struct ibv_srq *srq, struct ibv_srq_attr *attr, int mask)
{
	return (mask & IBV_SRQ_MAX_WR ? lacks(srq->context, SETTING(resize_srq)) : 0) ?:
	       failure(srq->context, XROCE_VERB_MODIFY_SRQ, NULL) ?:
	       inner(srq->context)->modify_srq(srq, attr, mask);
}

static int query_srq(struct ibv_srq *srq, struct ibv_srq_attr *attr)
{
	return failure(srq->context, XROCE_VERB_QUERY_SRQ, NULL) ?:
	       inner(srq->context)->query_srq(srq, attr);
}

static int get_srq_num(struct ibv_srq *srq, uint32_t *number)
{
	return failure(srq->context, XROCE_VERB_GET_SRQ_NUM, NULL) ?:
	       inner(srq->context)->get_srq_num(srq, number);
}

static int destroy_srq(struct ibv_srq *srq)
{
	return failure(srq->context, XROCE_VERB_DESTROY_SRQ, NULL) ?:
	       inner(srq->context)->destroy_srq(srq);
}

static int wr_complete(struct ibv_qp_ex *ex)
{
	int err = by_rule(ex->qp_base.context, XROCE_VERB_POST_SEND, &ex->qp_base);

	if (err)
		ibv_wr_abort(ex);
	return err ?: ((struct xroce_qp *)ex)->wr_complete(ex);
}

static struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr)
{
	bool xrc = attr->qp_type == IBV_QPT_XRC_SEND || attr->qp_type == IBV_QPT_XRC_RECV;
	struct xroce_qp *qp;

	if ((attr->qp_type == IBV_QPT_UC && lacks(context, SETTING(uc))) ||
	    (xrc && lacks(context, SETTING(xrc))) ||
	    (!xrc && attr->comp_mask != IBV_QP_INIT_ATTR_PD &&
	     lacks(context, SETTING(create_qp_ex))) ||
	    failure(context, XROCE_VERB_CREATE_QP, NULL))
		return NULL;
	qp = made(context, inner(context)->create_qp_ex(context, attr), SETTING(max_qp));
	if (qp && qp->verbs.comp_mask & VERBS_QP_EX) {
		qp->wr_complete = qp->verbs.qp_ex.wr_complete;
		qp->verbs.qp_ex.wr_complete = wr_complete;
	}
	return (struct ibv_qp *)qp;
}

static struct ibv_qp *open_qp(struct ibv_context *context, struct ibv_qp_open_attr *attr)
{
	if (lacks(context, SETTING(xrc)) || failure(context, XROCE_VERB_OPEN_QP, NULL))
		return NULL;
	return inner(context)->open_qp(context, attr);
}

static int modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	return (mask & IBV_QP_ALT_PATH ? lacks(qp->context, SETTING(alt_path)) : 0) ?:
	       failure(qp->context, XROCE_VERB_MODIFY_QP, qp) ?:
	       inner(qp->context)->modify_qp(qp, attr, mask);
}

static int query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
		    struct ibv_qp_init_attr *init)
{
	return failure(qp->context, XROCE_VERB_QUERY_QP, qp) ?:
	       inner(qp->context)->query_qp(qp, attr, mask, init);
}

static int destroy_qp(struct ibv_qp *qp)
{
	return failure(qp->context, XROCE_VERB_DESTROY_QP, qp) ?:
	       inner(qp->context)->destroy_qp(qp);
}

static int attach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid)
{
	struct setting limit = SETTING(max_mcast_qp_attach);
	struct ibv_context *context = qp->context;
	int err = has_none(context, SETTING(max_mcast_grp), "multicast groups") ?:
		  failure(context, XROCE_VERB_ATTACH_MCAST, qp);

	if (err)
		return err;
	err = inner(context)->attach_mcast(qp, gid, lid);
	limit.name = "max_mcast_grp, or a group's max_mcast_qp_attach";
	made(context, err ? NULL : qp, limit);
	return err;
}

static int detach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid)
{
	return failure(qp->context, XROCE_VERB_DETACH_MCAST, qp) ?:
	       inner(qp->context)->detach_mcast(qp, gid, lid);
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	int err = by_rule(qp->context, XROCE_VERB_POST_SEND, qp);

	if (err)
		*bad = wr;
	return err ?: inner(qp->context)->post_send(qp, wr, bad);
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	int err = by_rule(qp->context, XROCE_VERB_POST_RECV, qp);

	if (err)
		*bad = wr;
	return err ?: inner(qp->context)->post_recv(qp, wr, bad);
}

static int post_srq_recv(struct ibv_srq *srq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	int err = by_rule(srq->context, XROCE_VERB_POST_SRQ_RECV, NULL);

	if (err)
		*bad = wr;
	return err ?: inner(srq->context)->post_srq_recv(srq, wr, bad);
}

static int bind_mw(struct ibv_qp *qp, struct ibv_mw *mw, struct ibv_mw_bind *bind)
{
	return by_rule(qp->context, XROCE_VERB_BIND_MW, qp) ?:
	       inner(qp->context)->bind_mw(qp, mw, bind);
}

static int poll_cq(struct ibv_cq *cq, int count, struct ibv_wc *wc)
{
	return -by_rule(cq->context, XROCE_VERB_POLL_CQ, NULL) ?:
	       inner(cq->context)->poll_cq(cq, count, wc);
}

static int req_notify_cq(struct ibv_cq *cq, int solicited_only)
{
	return by_rule(cq->context, XROCE_VERB_REQ_NOTIFY_CQ, NULL) ?:
	       inner(cq->context)->req_notify_cq(cq, solicited_only);
}

const struct verbs_context_ops xroce_gate_ops = {
	.alloc_mw = alloc_mw,
	.alloc_pd = alloc_pd,
	.attach_mcast = attach_mcast,
	.bind_mw = bind_mw,
	.close_xrcd = close_xrcd,
	.create_ah = create_ah,
	.create_cq = create_cq,
	.create_cq_ex = create_cq_ex,
	.create_qp_ex = create_qp_ex,
	.create_srq_ex = create_srq_ex,
	.dealloc_mw = dealloc_mw,
	.dealloc_pd = dealloc_pd,
	.dereg_mr = dereg_mr,
	.destroy_ah = destroy_ah,
	.destroy_cq = destroy_cq,
	.destroy_qp = destroy_qp,
	.destroy_srq = destroy_srq,
	.detach_mcast = detach_mcast,
	.get_srq_num = get_srq_num,
	.modify_qp = modify_qp,
	.modify_srq = modify_srq,
	.open_qp = open_qp,
	.open_xrcd = open_xrcd,
	.poll_cq = poll_cq,
	.post_recv = post_recv,
	.post_send = post_send,
	.post_srq_recv = post_srq_recv,
	.query_device_ex = query_device,
	.query_port = query_port,
	.query_qp = query_qp,
	.query_rt_values = query_rt_values,
	.query_srq = query_srq,
	.reg_mr = reg_mr,
	.req_notify_cq = req_notify_cq,
	.rereg_mr = rereg_mr,
	.resize_cq = resize_cq,
};
