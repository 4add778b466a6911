// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <rdma/xroce.h>

#include "inject/injector.h"
#include "net/runner.h"
#include "port/multicast.h"
#include "transport/attr.h"
#include "verbs/ah.h"
#include "verbs/cq.h"
#include "verbs/modify.h"
#include "verbs/qp.h"
#include "verbs/udata.h"

static bool parts_ok(const struct ib_qp *ibqp, const struct ib_qp_init_attr *attr)
{
	if (attr->qp_type == IB_QPT_XRC_TGT)
		return attr->xrcd && !attr->srq;
	if (attr->qp_type == IB_QPT_XRC_INI)
		return xroce_cq_usable(attr->send_cq) && !attr->srq;
	if (attr->qp_type == IB_QPT_GSI && !rdma_is_port_valid(ibqp->device, attr->port_num))
		return false;
	return xroce_cq_usable(attr->send_cq) && xroce_cq_usable(attr->recv_cq) &&
	       (!attr->srq || attr->srq->srq_type == IB_SRQT_BASIC);
}

static int share_rings(struct xroce_runner *runner, struct ib_udata *udata)
{
	struct ib_ucontext *context = xroce_udata_context(udata);
	struct xroce_create_qp_resp resp = {};
	struct xroce_qp *qp = &runner->qp;
	struct xroce_create_qp req;
	int err;

	err = xroce_udata_read(udata, &req, sizeof(req));
	if (err)
		return err;
	qp->sq.ring.user_handle = req.sq_user_handle;
	qp->rq.ring.user_handle = req.rq_user_handle;
	WRITE_ONCE(runner->context, context);
	return xroce_ring_share(&qp->sq.ring, context, &resp.sq) ?:
	       xroce_ring_share(&qp->rq.ring, context, &resp.rq) ?:
	       xroce_udata_write(udata, &resp, sizeof(resp));
}

/* Injection rules are added under the QP's lock, so none can appear once the runner has stopped. */
static void destroy_runner(struct xroce_runner *runner)
{
	struct xroce_dev *dev = runner->dev;
	u32 qpn = xroce_runner_qpn(runner);

	xroce_runner_destroy(runner);
	xroce_injector_clear(dev, &(struct xroce_inject_target){ .qpn = qpn });
}

static int admit(struct ib_device *ibdev, enum ib_qp_type type, const struct ib_udata *udata)
{
	const struct xroce_profile *profile = &to_xroce_hca(ibdev)->profile;

	if (type == IB_QPT_UC && profile->uc)
		return -profile->uc;
	if (type == IB_QPT_XRC_TGT || (type == IB_QPT_XRC_INI && profile->xrc))
		return -profile->xrc;
	return xroce_inject_unless_user(ibdev, XROCE_VERB_CREATE_QP, udata);
}

/* An XRC target comes without @udata even if a process asked for it. It has no rings. */
static int create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	struct xroce_ibqp *xqp = to_xroce_ibqp(ibqp);
	struct xroce_runner *runner;
	int err;

	if (attr->create_flags || attr->rwq_ind_tbl)
		return -EOPNOTSUPP;
	if (!parts_ok(ibqp, attr))
		return -EINVAL;
	err = admit(ibqp->device, attr->qp_type, udata);
	if (err)
		return err;

	runner = xroce_runner_create(ibqp, attr, attr->srq ? to_xroce_srq(attr->srq) : NULL);
	if (IS_ERR(runner))
		return PTR_ERR(runner);
	err = udata ? share_rings(runner, udata) : 0;
	err = err ?: xroce_restrack_add(runner->qp.hca, &runner->qp.restrack);
	if (err) {
		destroy_runner(runner);
		return err;
	}
	if (!udata)
		xroce_sq_allow_kernel_requests(&runner->qp.sq);
	xqp->runner = runner;
	mutex_init(&xqp->modify_lock);
	return 0;
}

/* A kernel user's CQE points at its QP, and those of an XRC SRQ outlive the target. */
static void forget_target(struct ib_qp *ibqp, const struct ib_xrcd *xrcd)
{
	struct xroce_hca *hca = to_xroce_hca(ibqp->device);
	struct xroce_srq *srq;
	unsigned long number;

	guard(rcu)();
	xa_for_each(&hca->srqs.xa, number, srq) {
		srq = xroce_srq_get(hca, xrcd, number);
		if (!srq)
			continue;
		xroce_cq_forget_qp(srq->cq, ibqp);
		xroce_srq_put(srq);
	}
}

static int destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct xroce_runner *runner = to_xroce_runner(ibqp);
	const struct ib_xrcd *xrcd = runner->qp.xrcd;

	WRITE_ONCE(to_xroce_ibqp(ibqp)->gone, true);
	xroce_restrack_del(runner->qp.hca, &runner->qp.restrack);
	destroy_runner(runner);
	/* Only a kernel user's target has a PD. */
	if (ibqp->qp_type == IB_QPT_XRC_TGT && ibqp->pd)
		forget_target(ibqp, xrcd);
	mutex_destroy(&to_xroce_ibqp(ibqp)->modify_lock);
	return 0;
}

static int query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init)
{
	struct xroce_runner *runner = to_xroce_runner(ibqp);

	/* A dump may query a QP that is being destroyed, and an error would end the whole dump. */
	guard(rcu)();
	if (READ_ONCE(to_xroce_ibqp(ibqp)->gone)) {
		*attr = (struct ib_qp_attr){ .qp_state = IB_QPS_RESET };
		*init = (struct ib_qp_init_attr){};
		return 0;
	}

	spin_lock_bh(&runner->lock);
	xroce_qp_query(&runner->qp, attr);
	spin_unlock_bh(&runner->lock);

	*init = (struct ib_qp_init_attr){
		.event_handler = ibqp->registered_event_handler,
		.qp_context = ibqp->qp_context,
		.send_cq = ibqp->send_cq,
		.recv_cq = ibqp->recv_cq,
		.srq = ibqp->srq,
		.xrcd = ibqp->xrcd,
		.cap = attr->cap,
		.sq_sig_type = runner->qp.sq.signal_all ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR,
		.qp_type = ibqp->qp_type,
		.port_num = attr->port_num,
	};
	return 0;
}

static void address_datagram(struct xroce_send_wqe *wqe, const struct ib_send_wr *wr)
{
	wqe->ud.ahn = to_xroce_ah(ud_wr(wr)->ah)->number;
	wqe->ud.qpn = ud_wr(wr)->remote_qpn;
	wqe->ud.qkey = ud_wr(wr)->remote_qkey;
}

static int post_to(struct ib_qp *ibqp, u32 srqn, const struct ib_send_wr *wr,
		   const struct ib_send_wr **bad_wr)
{
	struct xroce_runner *runner = to_xroce_runner(ibqp);
	struct xroce_qp *qp = &runner->qp;
	int err;

	err = xroce_inject_kernel_call(ibqp->device, XROCE_VERB_POST_SEND, runner);
	if (err) {
		*bad_wr = wr;
		return err;
	}
	err = xroce_sq_post(&qp->sq, wr, bad_wr, srqn,
			    xroce_qp_is_datagram(qp) ? address_datagram : NULL);
	if (xroce_ring_wants_doorbell(&qp->sq.ring))
		xroce_runner_kick(runner);
	return err;
}

/* The kernel's work request has no field for an XRC SRQ's number, but ib_drain_sq() needs none. */
static int post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr)
{
	const struct xroce_qp *qp = &to_xroce_runner(ibqp)->qp;

	if (qp->transport != XROCE_OPCODE_XRC ||
	    (xroce_qp_has_sq(qp) && READ_ONCE(qp->state) == IB_QPS_ERR))
		return post_to(ibqp, 0, wr, bad_wr);
	*bad_wr = wr;
	return -EINVAL;
}

int xroce_post_xrc_send(struct ib_qp *qp, u32 srqn, const struct ib_send_wr *wr,
			const struct ib_send_wr **bad_wr)
{
	const struct ib_send_wr *unused;

	bad_wr = bad_wr ?: &unused;
	*bad_wr = wr;
	if ((u32)qp->device->ops.driver_id != XROCE_DRIVER_ID)
		return -EOPNOTSUPP;
	if (qp->qp_type != IB_QPT_XRC_INI || srqn > XROCE_24_BITS)
		return -EINVAL;
	return post_to(qp, srqn, wr, bad_wr);
}
EXPORT_SYMBOL_GPL(xroce_post_xrc_send);

static int post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr)
{
	struct xroce_runner *runner = to_xroce_runner(ibqp);
	struct xroce_rq *rq = &runner->qp.rq;
	int err;

	err = !rq->ring.header ? -EINVAL :
	      xroce_inject_kernel_call(ibqp->device, XROCE_VERB_POST_RECV, runner);
	if (err) {
		*bad_wr = wr;
		return err;
	}
	err = xroce_rq_post(rq, wr, bad_wr);
	if (xroce_ring_wants_doorbell(&rq->ring))
		xroce_runner_kick(runner);
	return err;
}

const struct ib_device_ops xroce_qp_ops = {
	.attach_mcast = xroce_attach_mcast,
	.create_qp = create_qp,
	.destroy_qp = destroy_qp,
	.detach_mcast = xroce_detach_mcast,
	.modify_qp = xroce_modify_qp_op,
	.post_recv = post_recv,
	.post_send = post_send,
	.query_qp = query_qp,

	INIT_RDMA_OBJ_SIZE(ib_qp, xroce_ibqp, ibqp),
};
