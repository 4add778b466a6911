// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <rdma/ib_cache.h>
#include <rdma/xroce.h>

#include "net/address.h"
#include "net/routing.h"
#include "port/backup.h"
#include "transport/attr.h"
#include "verbs/modify.h"
#include "verbs/udata.h"

/* uverbs does not let this bit through, so only a kernel user can set it. */
#define KERNEL_ALT_PATH	IB_QP_RESERVED1

int xroce_modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int attr_mask)
{
	if ((u32)qp->device->ops.driver_id == XROCE_DRIVER_ID && attr_mask & IB_QP_ALT_PATH)
		attr_mask = (attr_mask & ~IB_QP_ALT_PATH) | KERNEL_ALT_PATH;
	return ib_modify_qp(qp, attr, attr_mask);
}
EXPORT_SYMBOL_GPL(xroce_modify_qp);

static int read_driver_data(struct ib_udata *udata, struct ib_qp_attr *attr, int *mask,
			    u32 *max_burst)
{
	struct rdma_ah_attr *av = &attr->alt_ah_attr;
	struct ib_uverbs_qp_dest *dest;
	struct xroce_modify_qp req;
	int err;

	err = xroce_udata_read(udata, &req, sizeof(req));
	if (err)
		return err;
	if (req.comp_mask & ~XROCE_MODIFY_QP_ALT_PATH || req.alt_dest.reserved || req.reserved)
		return -EOPNOTSUPP;
	*max_burst = req.max_burst;
	if (!req.comp_mask)
		return 0;

	*mask |= IB_QP_ALT_PATH;
	attr->alt_pkey_index = req.alt_pkey_index;
	attr->alt_port_num = req.alt_port_num;
	attr->alt_timeout = req.alt_timeout;
	dest = &req.alt_dest;
	*av = (struct rdma_ah_attr){
		.type = RDMA_AH_ATTR_TYPE_ROCE,
		.sl = dest->sl,
		.static_rate = dest->static_rate,
		.port_num = dest->port_num,
	};
	if (dest->is_global) {
		rdma_ah_set_grh(av, NULL, dest->flow_label, dest->sgid_index, dest->hop_limit,
				dest->traffic_class);
		rdma_ah_set_dgid_raw(av, dest->dgid);
	}
	return 0;
}

static int connected_flow(struct xroce_flow *flow, const struct rdma_ah_attr *av,
			  const struct ib_gid_attr *sgid)
{
	int err = xroce_flow_init(flow, av, sgid);

	if (err)
		return err;
	return xroce_address_is_unicast(&flow->daddr) ? 0 : -EINVAL;
}

/* Checks and resolves the alternate path, as the core has done for the primary. */
static int alternate_flow(struct xroce_flow *flow, struct ib_device *ibdev,
			  const struct ib_qp_attr *attr)
{
	const struct rdma_ah_attr *av = &attr->alt_ah_attr;
	const struct ib_gid_attr *sgid;
	int err;

	if (attr->alt_port_num != av->port_num || !(av->ah_flags & IB_AH_GRH))
		return -EINVAL;
	sgid = rdma_get_gid_attr(ibdev, av->port_num, av->grh.sgid_index);
	if (IS_ERR(sgid))
		return PTR_ERR(sgid);
	err = connected_flow(flow, av, sgid);
	rdma_put_gid_attr(sgid);
	return err ?: xroce_flow_resolve(to_xroce_dev(ibdev), flow);
}

static int reserve_resp_res(struct xroce_runner *runner, u32 depth)
{
	struct xroce_resp_res_table *table = xroce_resp_res_alloc(depth);

	if (!table)
		return -ENOMEM;
	spin_lock_bh(&runner->lock);
	table = xroce_resp_res_grow(&runner->qp, table);
	spin_unlock_bh(&runner->lock);
	kfree(table);
	return 0;
}

static int apply(struct xroce_runner *runner, const struct ib_qp_attr *attr, int mask,
		 const struct xroce_flow *primary, const struct xroce_flow *alternate,
		 u32 max_burst)
{
	/* A reset gives every buffer back at once, so no packet may still point at one. */
	bool reset = mask & IB_QP_STATE && attr->qp_state == IB_QPS_RESET;
	int err;

	if (reset)
		xroce_runner_stop(runner);
	/*
	 * First start the WQEs that were posted while another CPU had the QP, or SQD would hold
	 * them.
	 */
	if (mask & IB_QP_STATE && attr->qp_state == IB_QPS_SQD)
		xroce_runner_catch_up(runner);
	spin_lock_bh(&runner->lock);
	err = xroce_qp_modify(&runner->qp, attr, mask, primary, alternate);
	if (!err && mask & IB_QP_RATE_LIMIT)
		runner->qp.rate.max_burst = max_burst;
	xroce_backup_update(runner);
	spin_unlock_bh(&runner->lock);
	if (reset)
		xroce_runner_resume(runner);
	xroce_runner_catch_up(runner);
	return err;
}

int xroce_modify_qp_op(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		       struct ib_udata *udata)
{
	struct xroce_ibqp *xqp = to_xroce_ibqp(ibqp);
	const struct xroce_profile *profile = &to_xroce_hca(ibqp->device)->profile;
	struct xroce_flow primary, alternate;
	u32 max_burst = 0;
	int err = 0;

	if (mask & KERNEL_ALT_PATH)
		mask ^= KERNEL_ALT_PATH | IB_QP_ALT_PATH;
	if (mask & ~(IB_QP_ATTR_STANDARD_BITS | IB_QP_RATE_LIMIT))
		return -EOPNOTSUPP;
	if (mask & IB_QP_RATE_LIMIT && profile->rate_limit)
		return -profile->rate_limit;
	if (mask & IB_QP_PORT && !rdma_is_port_valid(ibqp->device, attr->port_num))
		return -EINVAL;

	if (udata)
		err = read_driver_data(udata, attr, &mask, &max_burst);
	else if (!(mask & IB_QP_STATE) || attr->qp_state != IB_QPS_ERR)
		err = xroce_inject_kernel_call(ibqp->device, XROCE_VERB_MODIFY_QP, xqp->runner);
	if (!err && mask & IB_QP_AV)
		err = connected_flow(&primary, &attr->ah_attr, attr->ah_attr.grh.sgid_attr);
	if (!err && mask & IB_QP_ALT_PATH)
		err = -profile->alt_path ?: alternate_flow(&alternate, ibqp->device, attr);
	if (!err && mask & IB_QP_MAX_DEST_RD_ATOMIC)
		err = reserve_resp_res(xqp->runner, attr->max_dest_rd_atomic);
	if (err)
		return err;

	guard(mutex)(&xqp->modify_lock);
	return apply(xqp->runner, attr, mask, &primary, &alternate, max_burst);
}
