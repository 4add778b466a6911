// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/attr.h"
#include "transport/failover.h"

#define MAX_TIMER	31
#define MAX_RETRIES	7
/* Only the remote rights mean anything on a QP, but many programs pass their region's flags. */
#define QP_ACCESS	(IB_ACCESS_LOCAL_WRITE | XROCE_REMOTE_RIGHTS | XROCE_FLUSH_RIGHTS | \
			 IB_ACCESS_MW_BIND | IB_ZERO_BASED | IB_ACCESS_ON_DEMAND | \
			 IB_ACCESS_HUGETLB | IB_ACCESS_OPTIONAL)

static bool values_ok(const struct xroce_profile *profile, const struct ib_qp_attr *attr, int mask)
{
	const struct {
		int mask;
		bool ok;
	} checks[] = {
		{ IB_QP_ACCESS_FLAGS, !(attr->qp_access_flags & ~QP_ACCESS) },
		{ IB_QP_PKEY_INDEX, !attr->pkey_index },
		{ IB_QP_PATH_MTU, attr->path_mtu >= IB_MTU_256 && attr->path_mtu <= IB_MTU_4096 },
		{ IB_QP_TIMEOUT, attr->timeout <= MAX_TIMER },
		{ IB_QP_RETRY_CNT, attr->retry_cnt <= MAX_RETRIES },
		{ IB_QP_RNR_RETRY, attr->rnr_retry <= MAX_RETRIES },
		{ IB_QP_MIN_RNR_TIMER, attr->min_rnr_timer <= MAX_TIMER },
		{ IB_QP_MAX_QP_RD_ATOMIC, attr->max_rd_atomic <= profile->max_qp_init_rd_atom },
		{ IB_QP_MAX_DEST_RD_ATOMIC, attr->max_dest_rd_atomic <= profile->max_qp_rd_atom },
		{ IB_QP_DEST_QPN, attr->dest_qp_num <= XROCE_24_BITS },
		{ IB_QP_ALT_PATH, !attr->alt_pkey_index && attr->alt_timeout <= MAX_TIMER },
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(checks); i++)
		if (mask & checks[i].mask && !checks[i].ok)
			return false;
	return true;
}

static bool draining(const struct xroce_qp *qp)
{
	return qp->state == IB_QPS_SQD && xroce_sq_oldest(&qp->sq);
}

static int check(const struct xroce_qp *qp, const struct ib_qp_attr *attr, int mask,
		 enum ib_qp_state next)
{
	/* The core's table allows a rate limit in the same state, but only on raw packet QPs. */
	if (mask & IB_QP_RATE_LIMIT && (next != IB_QPS_RTS || !xroce_qp_has_sq(qp)))
		return -EINVAL;
	if (next > IB_QPS_ERR ||
	    !ib_modify_qp_is_ok(qp->state, next, qp->type, mask & ~IB_QP_RATE_LIMIT) ||
	    !values_ok(&qp->hca->profile, attr, mask))
		return -EINVAL;
	if (READ_ONCE(qp->hca->failed) && next != IB_QPS_RESET && next != IB_QPS_ERR &&
	    qp->type != IB_QPT_GSI)
		return -EIO;
	if (mask & IB_QP_CUR_STATE && attr->cur_qp_state != qp->state)
		return -EINVAL;
	/* The primary path must leave by the QP's port. */
	if (mask & IB_QP_AV &&
	    attr->ah_attr.port_num != (mask & IB_QP_PORT ? attr->port_num : qp->primary.flow.port))
		return -EINVAL;
	if (qp->state == IB_QPS_SQD && (mask & (IB_QP_PORT | IB_QP_AV)) == IB_QP_PORT &&
	    attr->port_num != qp->primary.flow.port)
		return -EINVAL;
	if (draining(qp) && next == IB_QPS_SQD && mask & ~IB_QP_STATE)
		return -EBUSY;
	if (mask & IB_QP_PATH_MIG_STATE)
		return xroce_failover_check(qp, attr->path_mig_state, mask & IB_QP_ALT_PATH);
	return 0;
}

static void load_path(struct xroce_qp *qp, struct xroce_path *path, const struct xroce_flow *flow,
		      const struct rdma_ah_attr *av)
{
	xroce_association_leave(path->watch, true);
	path->watch = NULL;
	path->flow = *flow;
	path->flow.sport = rdma_get_udp_sport(flow->flow_label, qp->ibqp->qp_num, qp->dest_qpn);
	path->sgid_index = av->grh.sgid_index;
	path->static_rate = av->static_rate;
	memcpy(path->dmac, av->roce.dmac, ETH_ALEN);
	path->loaded = true;
}

static void set_values(struct xroce_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	if (mask & IB_QP_ACCESS_FLAGS)
		qp->access = attr->qp_access_flags & ~xroce_missing_rights(&qp->hca->profile);
	if (mask & IB_QP_QKEY)
		qp->qkey = attr->qkey;
	if (mask & IB_QP_DEST_QPN)
		qp->dest_qpn = attr->dest_qp_num;
	if (mask & IB_QP_PATH_MTU) {
		qp->path_mtu = attr->path_mtu;
		qp->mtu = ib_mtu_enum_to_int(attr->path_mtu);
	}
	if (mask & IB_QP_RETRY_CNT)
		qp->retry_cnt = attr->retry_cnt;
	if (mask & IB_QP_RNR_RETRY)
		qp->rnr_retry = attr->rnr_retry;
	if (mask & IB_QP_MIN_RNR_TIMER)
		qp->min_rnr_timer = attr->min_rnr_timer;
	if (mask & IB_QP_MAX_QP_RD_ATOMIC)
		qp->max_rd_atomic = attr->max_rd_atomic;
	if (mask & IB_QP_MAX_DEST_RD_ATOMIC)
		qp->max_dest_rd_atomic = attr->max_dest_rd_atomic;
	if (mask & IB_QP_RATE_LIMIT)
		qp->rate = (struct xroce_rate){ attr->rate_limit };
	if (mask & IB_QP_RQ_PSN)
		qp->resp.psn = attr->rq_psn;
	if (mask & IB_QP_SQ_PSN)
		xroce_requester_start(qp, attr->sq_psn);
	if (mask & IB_QP_PORT)
		qp->primary.flow.port = attr->port_num;
	else if (qp->type == IB_QPT_GSI)
		qp->primary.flow.port = qp->ibqp->port;
	if (mask & IB_QP_TIMEOUT)
		qp->primary.timeout = attr->timeout;
	if (qp->backup.association && qp->alternate.loaded)
		qp->alternate.timeout = qp->primary.timeout;
}

/* The program's paths replace those of a backup. Returns whether the alternate path is new. */
static bool set_paths(struct xroce_qp *qp, const struct ib_qp_attr *attr, int mask,
		      const struct xroce_flow *primary, const struct xroce_flow *alternate)
{
	bool new_path;

	if (!(mask & (IB_QP_AV | IB_QP_ALT_PATH)))
		return false;
	xroce_backup_stop(qp);
	if (mask & IB_QP_AV) {
		if (!qp->alternate.loaded)
			qp->alternate = (struct xroce_path){};
		xroce_retry_afresh(qp);
		load_path(qp, &qp->primary, primary, &attr->ah_attr);
	}
	if (!(mask & IB_QP_ALT_PATH))
		return false;

	new_path = !qp->alternate.loaded || !xroce_flows_equal(&qp->alternate.flow, alternate);
	/*
	 * The backup has moved the QP to this very path, unknown to the program. So the program's
	 * old primary path stays the alternate one.
	 */
	if (!qp->alternate.loaded && qp->alternate.flow.port &&
	    xroce_flows_equal(&qp->primary.flow, alternate))
		qp->alternate.loaded = true;
	else
		load_path(qp, &qp->alternate, alternate, &attr->alt_ah_attr);
	qp->alternate.timeout = attr->alt_timeout;
	return new_path;
}

int xroce_qp_modify(struct xroce_qp *qp, const struct ib_qp_attr *attr, int mask,
		    const struct xroce_flow *primary, const struct xroce_flow *alternate)
{
	enum ib_qp_state next = mask & IB_QP_STATE ? attr->qp_state : qp->state;
	int err = check(qp, attr, mask, next);
	bool new_path;

	if (err)
		return err;

	set_values(qp, attr, mask);
	new_path = set_paths(qp, attr, mask, primary, alternate);
	if (next != qp->state)
		qp->notify_drained = mask & IB_QP_EN_SQD_ASYNC_NOTIFY && attr->en_sqd_async_notify;
	if (next == IB_QPS_ERR)
		xroce_responses_cancel(qp);
	xroce_qp_set_state(qp, next, XROCE_CAUSE_MODIFY);
	if (mask & IB_QP_PATH_MIG_STATE)
		xroce_failover_request(qp, attr->path_mig_state, new_path);
	return 0;
}

static void query_path(const struct xroce_path *path, struct rdma_ah_attr *av)
{
	const struct xroce_flow *flow = &path->flow;

	av->type = RDMA_AH_ATTR_TYPE_ROCE;
	av->port_num = flow->port;
	if (!path->loaded)
		return;
	rdma_ah_set_grh(av, NULL, flow->flow_label, path->sgid_index, flow->hop_limit,
			flow->traffic_class);
	memcpy(&av->grh.dgid, &flow->daddr, sizeof(av->grh.dgid));
	av->sl = flow->sl;
	av->static_rate = path->static_rate;
}

void xroce_qp_query(const struct xroce_qp *qp, struct ib_qp_attr *attr)
{
	*attr = (struct ib_qp_attr){
		.qp_state = qp->state,
		.cur_qp_state = qp->state,
		.path_mtu = qp->path_mtu,
		.path_mig_state = qp->apm.state,
		.qkey = qp->qkey,
		.rq_psn = qp->resp.psn & XROCE_24_BITS,
		.sq_psn = qp->req.sent & XROCE_24_BITS,
		.dest_qp_num = qp->dest_qpn,
		.qp_access_flags = qp->access,
		.en_sqd_async_notify = qp->notify_drained,
		.sq_draining = draining(qp),
		.max_rd_atomic = qp->max_rd_atomic,
		.max_dest_rd_atomic = qp->max_dest_rd_atomic,
		.min_rnr_timer = qp->min_rnr_timer,
		.port_num = qp->primary.flow.port,
		.timeout = qp->primary.timeout,
		.retry_cnt = qp->retry_cnt,
		.rnr_retry = qp->rnr_retry,
		.alt_port_num = qp->alternate.flow.port,
		.alt_timeout = qp->alternate.timeout,
		.rate_limit = qp->rate.kbps,
	};
	xroce_qp_capabilities(qp, &attr->cap);
	query_path(&qp->primary, &attr->ah_attr);
	query_path(&qp->alternate, &attr->alt_ah_attr);
}
