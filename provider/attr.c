// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Modifies and queries a QP's attributes. */
#include <string.h>

#include "objects.h"

static struct ib_uverbs_qp_dest to_kernel(const struct ibv_ah_attr *av)
{
	struct ib_uverbs_qp_dest dest = {
		.flow_label = av->grh.flow_label,
		.sgid_index = av->grh.sgid_index,
		.hop_limit = av->grh.hop_limit,
		.traffic_class = av->grh.traffic_class,
		.sl = av->sl,
		.static_rate = av->static_rate,
		.is_global = av->is_global,
		.port_num = av->port_num,
	};

	memcpy(dest.dgid, av->grh.dgid.raw, sizeof(dest.dgid));
	return dest;
}

static struct ibv_ah_attr from_kernel(const struct ib_uverbs_qp_dest *dest)
{
	struct ibv_ah_attr av = {
		.grh.flow_label = dest->flow_label,
		.grh.sgid_index = dest->sgid_index,
		.grh.hop_limit = dest->hop_limit,
		.grh.traffic_class = dest->traffic_class,
		.sl = dest->sl,
		.static_rate = dest->static_rate,
		.is_global = dest->is_global,
		.port_num = dest->port_num,
	};

	memcpy(av.grh.dgid.raw, dest->dgid, sizeof(dest->dgid));
	return av;
}

/* The kernel's fields are a byte wide, and a wrong value must not wrap into a right one. */
static uint8_t narrow(unsigned int value)
{
	return value > UINT8_MAX ? UINT8_MAX : value;
}

static int modify(struct ibv_qp *qp, const struct ibv_qp_attr *attr, int mask, uint32_t max_burst)
{
	struct xroce_modify_qp driver_req = { .max_burst = max_burst };
	struct ib_uverbs_ex_modify_qp_resp resp;
	struct ib_uverbs_ex_modify_qp req = {
		.base = {
			.dest = to_kernel(&attr->ah_attr),
			.qp_handle = qp->handle,
			.attr_mask = mask & ~IBV_QP_ALT_PATH,
			.qkey = attr->qkey,
			/*
			 * Programs pass random 32-bit PSNs, and the core would log a line for each.
			 */
			.rq_psn = attr->rq_psn & 0xffffff,
			.sq_psn = attr->sq_psn & 0xffffff,
			.dest_qp_num = attr->dest_qp_num,
			.qp_access_flags = attr->qp_access_flags,
			.pkey_index = attr->pkey_index,
			.qp_state = narrow(attr->qp_state),
			.cur_qp_state = narrow(attr->cur_qp_state),
			.path_mtu = narrow(attr->path_mtu),
			.path_mig_state = narrow(attr->path_mig_state),
			.en_sqd_async_notify = attr->en_sqd_async_notify,
			.max_rd_atomic = attr->max_rd_atomic,
			.max_dest_rd_atomic = attr->max_dest_rd_atomic,
			.min_rnr_timer = attr->min_rnr_timer,
			.port_num = attr->port_num,
			.timeout = attr->timeout,
			.retry_cnt = attr->retry_cnt,
			.rnr_retry = attr->rnr_retry,
		},
		.rate_limit = mask & IBV_QP_RATE_LIMIT ? attr->rate_limit : 0,
	};
	int err;

	/* The core refuses an alternate path on RoCE, so it goes as driver data. */
	if (mask & IBV_QP_ALT_PATH)
		driver_req = (struct xroce_modify_qp){
			.comp_mask = XROCE_MODIFY_QP_ALT_PATH,
			.alt_pkey_index = attr->alt_pkey_index,
			.alt_port_num = attr->alt_port_num,
			.alt_timeout = attr->alt_timeout,
			.alt_dest = to_kernel(&attr->alt_ah_attr),
		};
	err = COMMAND(qp->context, IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_MODIFY_QP,
		      BUFFER(req), BUFFER(resp), .driver_in = BUFFER(driver_req));
	if (!err && mask & IBV_QP_STATE && attr->qp_state == IBV_QPS_RESET) {
		xroce_reset_queue(qp->send_cq, &((struct xroce_qp *)qp)->sq);
		/* An SRQ's failed CQEs stay: they tell the program which buffers it has back. */
		xroce_reset_queue(qp->recv_cq, &((struct xroce_qp *)qp)->rq);
	}
	return err;
}

static int modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	return modify(qp, attr, mask, 0);
}

static int modify_qp_rate_limit(struct ibv_qp *qp, struct ibv_qp_rate_limit_attr *attr)
{
	if (attr->comp_mask)
		return xroce_refuse("comp_mask has an unknown bit");
	return modify(qp, &(struct ibv_qp_attr){ .rate_limit = attr->rate_limit },
		      IBV_QP_RATE_LIMIT, attr->max_burst_sz);
}

static int query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
		    struct ibv_qp_init_attr *init)
{
	struct ib_uverbs_query_qp req = { .qp_handle = qp->handle, .attr_mask = mask };
	struct ib_uverbs_query_qp_resp resp;
	int err;

	err = COMMAND(qp->context, IB_USER_VERBS_CMD_QUERY_QP, BUFFER(req), .out = BUFFER(resp));
	if (err)
		return err;

	/*
	 * Copy field by field: in a program built for an older library, the structure is shorter.
	 */
	attr->qp_state = resp.qp_state;
	attr->cur_qp_state = resp.cur_qp_state;
	attr->path_mtu = resp.path_mtu;
	attr->path_mig_state = resp.path_mig_state;
	attr->qkey = resp.qkey;
	attr->rq_psn = resp.rq_psn;
	attr->sq_psn = resp.sq_psn;
	attr->dest_qp_num = resp.dest_qp_num;
	attr->qp_access_flags = resp.qp_access_flags;
	attr->cap = ((struct xroce_qp *)qp)->cap;
	attr->ah_attr = from_kernel(&resp.dest);
	attr->alt_ah_attr = from_kernel(&resp.alt_dest);
	attr->pkey_index = resp.pkey_index;
	attr->alt_pkey_index = resp.alt_pkey_index;
	attr->sq_draining = resp.sq_draining;
	attr->max_rd_atomic = resp.max_rd_atomic;
	attr->max_dest_rd_atomic = resp.max_dest_rd_atomic;
	attr->min_rnr_timer = resp.min_rnr_timer;
	attr->port_num = resp.port_num;
	attr->timeout = resp.timeout;
	attr->retry_cnt = resp.retry_cnt;
	attr->rnr_retry = resp.rnr_retry;
	attr->alt_port_num = resp.alt_port_num;
	attr->alt_timeout = resp.alt_timeout;

	*init = (struct ibv_qp_init_attr){
		.qp_context = qp->qp_context,
		.send_cq = qp->send_cq,
		.recv_cq = qp->recv_cq,
		.srq = qp->srq,
		.cap = attr->cap,
		.qp_type = qp->qp_type,
		.sq_sig_all = resp.sq_sig_all,
	};
	return 0;
}

/* The driver places all bytes in order. Newer libraries take 1 as the bit for a whole message. */
static int query_qp_data_in_order(struct ibv_qp *qp, enum ibv_wr_opcode opcode, uint32_t flags)
{
	(void)flags;
	if (xroce_profile(qp->context)->data_in_order)
		return 0;
	return opcode == IBV_WR_RDMA_WRITE || opcode == IBV_WR_RDMA_WRITE_WITH_IMM ||
	       opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM ||
	       opcode == IBV_WR_SEND_WITH_INV || opcode == IBV_WR_RDMA_READ;
}

const struct verbs_context_ops xroce_attr_ops = {
	.modify_qp = modify_qp,
	.modify_qp_rate_limit = modify_qp_rate_limit,
	.query_qp = query_qp,
	.query_qp_data_in_order = query_qp_data_in_order,
};
