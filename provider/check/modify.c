// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The checker's verbs that modify and query a QP. */
#include "completion.h"
#include "full_queue.h"
#include "migration.h"
#include "peer.h"
#include "post.h"
#include "refusal.h"
#include "schedule.h"

static void record(struct checked_qp *qp, enum ibv_qp_state from, const struct ibv_qp_attr *attr,
		   int mask)
{
	struct ibv_qp_attr *own = &qp->attr;

	if (mask & IBV_QP_AV) {
		own->ah_attr = attr->ah_attr;
		note_address(&attr->ah_attr);
	}
	if (mask & IBV_QP_ALT_PATH) {
		own->alt_port_num = attr->alt_port_num;
		note_address(&attr->alt_ah_attr);
	}
	if (mask & IBV_QP_RNR_RETRY)
		own->rnr_retry = attr->rnr_retry;
	if (mask & IBV_QP_MAX_QP_RD_ATOMIC) {
		own->max_rd_atomic = attr->max_rd_atomic;
		qp->compared_depth = false;
	}
	if (from == IBV_QPS_INIT && mask & IBV_QP_DEST_QPN) {
		own->dest_qp_num = attr->dest_qp_num;
		own->path_mtu = attr->path_mtu;
		qp->heard_psn = attr->rq_psn & PSN_MASK;
		qp->to_rtr = current_site();
	}
	if (mask & IBV_QP_SQ_PSN) {
		own->sq_psn = attr->sq_psn & PSN_MASK;
		qp->to_rts = current_site();
		/* After a reset, the peer may still have the old connection's values. */
		if (!qp->was_reset)
			compare_ends(qp);
	}
}

/* The checker holds its lock throughout, so that it starts no request while the rings are reset. */
static int reset(struct checked_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	int err = xroce_attr_ops.modify_qp(qp->ibv, attr, mask);

	if (err)
		return err;
	drain(qp->send_cq);
	drain(qp->recv_cq);
	forget_full_queue(qp);
	discard_requests(qp, false);
	empty_send_queue(qp);
	qp->was_reset |= !!qp->to_rtr;
	qp->attr = (struct ibv_qp_attr){};
	qp->to_rtr = NULL;
	qp->to_rts = NULL;
	qp->compared = false;
	qp->may_migrate = false;
	return 0;
}

/* A QP that has failed since the program last looked refuses changes that were right. */
static bool failed_meanwhile(const struct ibv_qp *ibv, enum ibv_qp_state state)
{
	return (state == IBV_QPS_ERR || state == IBV_QPS_SQE) && ibv->state != state;
}

static int modify_qp(struct ibv_qp *ibv, struct ibv_qp_attr *attr, int mask)
{
	struct ibv_qp_attr from;
	struct checked_qp *qp;
	int err;

	lock();
	qp = find_object(ibv);
	if (mask & IBV_QP_STATE)
		start_all_of(qp);
	from = query_attr(qp);
	note_migration_state(qp, &from);
	if (mask & IBV_QP_STATE && attr->qp_state == IBV_QPS_RESET) {
		err = reset(qp, attr, mask);
	} else {
		/* Finding a neighbour can take seconds. */
		unlock();
		err = xroce_attr_ops.modify_qp(ibv, attr, mask);
		lock();
	}

	if (!err) {
		record(qp, from.qp_state, attr, mask);
		if (mask & IBV_QP_PATH_MIG_STATE)
			note_migration_request(qp, &from, attr->path_mig_state);
		reveal_all_of(qp);
	} else if (!failed_meanwhile(ibv, query_attr(qp).qp_state) && err != EIO) {
		if (!explain_modify(qp, &from, attr, mask) && err == EINVAL)
			xroce_refuse("an attribute has a value that this QP cannot take");
		report_refusal("ibv_modify_qp", &qp->object, NULL);
	}
	unlock();
	return err;
}

static int modify_qp_rate_limit(struct ibv_qp *ibv, struct ibv_qp_rate_limit_attr *attr)
{
	int err = xroce_attr_ops.modify_qp_rate_limit(ibv, attr);

	/* The program may not know yet that its QP has failed. */
	if (err == EINVAL && !*xroce_refusal &&
	    (ibv->state != IBV_QPS_RTS || ibv->qp_type == IBV_QPT_XRC_RECV))
		xroce_refuse("only a QP in RTS that has a send queue takes a rate limit");
	return report_if_refused("ibv_modify_qp_rate_limit", ibv, err);
}

static int query_qp(struct ibv_qp *ibv, struct ibv_qp_attr *attr, int mask,
		    struct ibv_qp_init_attr *init)
{
	int err = xroce_attr_ops.query_qp(ibv, attr, mask, init);
	struct checked_qp *qp;

	lock();
	qp = find_object(ibv);
	if (!err && qp) {
		qp->knows_armed |= attr->path_mig_state == IBV_MIG_ARMED;
		/* A drained send queue has all its completions in the CQ. */
		if (attr->qp_state >= IBV_QPS_SQD)
			reveal_all_of(qp);
	}
	unlock();
	return err;
}

const struct verbs_context_ops check_modify_ops = {
	.modify_qp = modify_qp,
	.modify_qp_rate_limit = modify_qp_rate_limit,
	.query_qp = query_qp,
};
