// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The gate for CQs, SRQs and QPs. */
#include "gate.h"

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

static int modify_cq(struct ibv_cq *cq, struct ibv_modify_cq_attr *attr)
{
	return lacks(cq->context, SETTING(cq_moderation)) ?:
	       failure(cq->context, XROCE_VERB_MODIFY_CQ, NULL) ?:
	       inner(cq->context)->modify_cq(cq, attr);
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
	       (mask & IBV_QP_RATE_LIMIT ? lacks(qp->context, SETTING(rate_limit)) : 0) ?:
	       failure(qp->context, XROCE_VERB_MODIFY_QP, qp) ?:
	       inner(qp->context)->modify_qp(qp, attr, mask);
}

static int modify_qp_rate_limit(struct ibv_qp *qp, struct ibv_qp_rate_limit_attr *attr)
{
	return lacks(qp->context, SETTING(rate_limit)) ?:
	       failure(qp->context, XROCE_VERB_MODIFY_QP_RATE_LIMIT, qp) ?:
	       inner(qp->context)->modify_qp_rate_limit(qp, attr);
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

const struct verbs_context_ops xroce_gate_queue_ops = {
	.attach_mcast = attach_mcast,
	.bind_mw = bind_mw,
	.create_cq = create_cq,
	.create_cq_ex = create_cq_ex,
	.create_qp_ex = create_qp_ex,
	.create_srq_ex = create_srq_ex,
	.destroy_cq = destroy_cq,
	.destroy_qp = destroy_qp,
	.destroy_srq = destroy_srq,
	.detach_mcast = detach_mcast,
	.get_srq_num = get_srq_num,
	.modify_cq = modify_cq,
	.modify_qp = modify_qp,
	.modify_qp_rate_limit = modify_qp_rate_limit,
	.modify_srq = modify_srq,
	.open_qp = open_qp,
	.poll_cq = poll_cq,
	.post_recv = post_recv,
	.post_send = post_send,
	.post_srq_recv = post_srq_recv,
	.query_qp = query_qp,
	.query_srq = query_srq,
	.req_notify_cq = req_notify_cq,
	.resize_cq = resize_cq,
};
