// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/cred.h>

#include "observe/access.h"
#include "observe/peer.h"
#include "transport/recv_target.h"

struct search {
	/* These describe the caller's end. */
	struct xroce_flow flow;
	u32 qpn;
	u32 dest_qpn;
	struct xroce_srq_id srq;

	bool found;
	bool unknown_srq;
	struct xroce_peer peer;
	/* Its PD is NULL if that is another user's. It is only compared, and so is not held. */
	struct xroce_accessor accessor;
};

static bool is_callers(const struct ib_pd *pd)
{
	return pd->res.task && uid_eq(task_cred_xxx(pd->res.task, euid), current_euid());
}

static bool describe_if_peer(struct xroce_runner *runner, void *arg)
{
	struct xroce_qp *qp = &runner->qp;
	struct xroce_ring *rq = &qp->rq.ring;
	struct xroce_recv_target target;
	struct search *search = arg;

	if (qp->dest_qpn != search->qpn || !xroce_came_by(&qp->primary, &search->flow))
		return false;

	search->found = true;
	search->peer = (struct xroce_peer){
		.expected_psn = qp->resp.psn & XROCE_24_BITS,
		.mtu = qp->mtu,
		.max_dest_rd_atomic = qp->max_dest_rd_atomic,
		.receives = rq->header ? xroce_ring_ready(rq, rq->index) : 0,
		.state = qp->state,
	};
	search->unknown_srq = !xroce_recv_target_get(qp, &search->srq, &target);
	if (search->unknown_srq)
		return false;
	if (is_callers(target.pd))
		search->accessor = xroce_qp_accessor(qp, target.pd, 0);
	xroce_recv_target_put(qp, &target);
	return false;
}

static bool has_peer(struct xroce_dev *dev, void *arg)
{
	struct search *search = arg;

	xroce_runner_visit(dev, search->dest_qpn, describe_if_peer, search);
	return search->found;
}

/* Returns the peer's device, which the caller puts, or NULL. */
static struct xroce_dev *find_peer(struct xroce_runner *runner, struct search *search)
{
	bool connected;

	spin_lock_bh(&runner->lock);
	connected = runner->qp.primary.loaded;
	search->flow = runner->qp.primary.flow;
	search->qpn = runner->number;
	search->dest_qpn = runner->qp.dest_qpn;
	spin_unlock_bh(&runner->lock);
	return connected ? xroce_dev_find(has_peer, search) : NULL;
}

int xroce_query_peer(struct xroce_runner *runner, struct xroce_peer *peer)
{
	struct search search = {};
	struct xroce_dev *dev = find_peer(runner, &search);

	if (!dev)
		return -ENOENT;
	ib_device_put(&dev->ibdev);
	*peer = search.peer;
	return 0;
}

int xroce_try_peer_access(struct xroce_runner *runner, const struct xroce_access *access,
			  struct xroce_verdict *verdict)
{
	struct search search = { .srq.number = access->srqn };
	struct xroce_dev *dev = find_peer(runner, &search);

	if (!dev)
		return -ENOENT;
	search.accessor.rights = access->rights;
	if (search.unknown_srq)
		verdict->reason = XROCE_REASON_UNKNOWN_SRQ;
	else if (search.accessor.pd)
		xroce_try_access(&search.accessor, access, NULL, verdict);
	ib_device_put(&dev->ibdev);
	return search.unknown_srq || search.accessor.pd ? 0 : -ENOENT;
}
