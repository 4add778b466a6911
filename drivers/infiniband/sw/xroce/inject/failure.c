// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/rtnetlink.h>

#include "inject/failure.h"
#include "port/state.h"

/* QP1 is spared, because nothing in the kernel would bring it back to RTS. */
static bool can_fail(const struct xroce_qp *qp)
{
	return qp->type != IB_QPT_GSI && qp->state != IB_QPS_RESET && qp->state != IB_QPS_ERR;
}

bool xroce_fail_qp(struct xroce_qp *qp, enum xroce_cause cause)
{
	if (!can_fail(qp))
		return false;
	xroce_responses_cancel(qp);
	/* As on adapters, DEVICE_FATAL is the only event: the QPs get none of their own. */
	if (cause == XROCE_CAUSE_DEVICE_FAILED)
		xroce_qp_set_state(qp, IB_QPS_ERR, cause);
	else
		xroce_qp_fail(qp, IB_EVENT_QP_FATAL, cause, XROCE_REASON_NONE);
	return true;
}

static bool fail_if_on_cq(struct xroce_runner *runner, void *cq)
{
	struct xroce_qp *qp = &runner->qp;

	return (qp->sq.cq == cq || qp->recv_cq == cq) && xroce_fail_qp(qp, XROCE_CAUSE_CQ_FAILED);
}

static void fail_srqs_on_cq(struct xroce_hca *hca, const struct xroce_cq *cq)
{
	struct xroce_restrack *restrack;
	unsigned long index;

	lockdep_assert_held(&hca->registry.lock);
	xa_for_each(&hca->registry.entries, index, restrack) {
		struct xroce_srq *srq = container_of(restrack, struct xroce_srq, restrack);

		if (restrack->kind == XROCE_RES_SRQ && srq->cq == cq)
			xroce_srq_fail(srq, XROCE_CAUSE_CQ_FAILED);
	}
}

bool xroce_fail_cq(struct xroce_dev *dev, struct xroce_cq *cq)
{
	if (!xroce_cq_fail(cq, XROCE_CAUSE_INJECTED))
		return false;
	fail_srqs_on_cq(&dev->hca, cq);
	xroce_runners_visit(dev, fail_if_on_cq, cq);
	return true;
}

static bool fail_if_on_srq(struct xroce_runner *runner, void *srq)
{
	return runner->qp.srq == srq && xroce_fail_qp(&runner->qp, XROCE_CAUSE_SRQ_FAILED);
}

/* An XRC target belongs to no SRQ, so it fails only when a request names this one. */
bool xroce_fail_srq(struct xroce_dev *dev, struct xroce_srq *srq)
{
	if (!xroce_srq_fail(srq, XROCE_CAUSE_INJECTED))
		return false;
	xroce_runners_visit(dev, fail_if_on_srq, srq);
	return true;
}

static bool fail_with_device(struct xroce_runner *runner, void *unused)
{
	return xroce_fail_qp(&runner->qp, XROCE_CAUSE_DEVICE_FAILED);
}

static void update_ports(struct xroce_dev *dev)
{
	u32 num;

	rtnl_lock();
	rdma_for_each_port(&dev->ibdev, num)
		xroce_port_update_state(xroce_dev_port(dev, num));
	rtnl_unlock();
	rdma_for_each_port(&dev->ibdev, num)
		xroce_port_flush_events(xroce_dev_port(dev, num));
}

bool xroce_fail_device(struct xroce_dev *dev)
{
	struct ib_event event = { .device = &dev->ibdev, .event = IB_EVENT_DEVICE_FATAL };

	if (xchg(&dev->hca.failed, true))
		return false;
	xroce_report_port_event(&dev->hca, 0, event.event, XROCE_CAUSE_INJECTED);
	ib_dispatch_event(&event);
	/* The port events that follow must not overtake DEVICE_FATAL. */
	flush_workqueue(ib_wq);
	xroce_runners_visit(dev, fail_with_device, NULL);
	update_ports(dev);
	return true;
}

void xroce_recover_device(struct xroce_dev *dev)
{
	if (xchg(&dev->hca.failed, false))
		update_ports(dev);
}
