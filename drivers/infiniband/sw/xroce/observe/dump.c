// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/inet.h>
#include <net/netlink.h>
#include <rdma/restrack.h>

#include "net/runner.h"
#include "object/mr.h"
#include "observe/dump.h"

/* Collects details, and remembers whether one did not fit. */
struct details {
	struct sk_buff *msg;
	struct nlattr *nest;
	bool full;
};

static struct details begin(struct sk_buff *msg)
{
	struct nlattr *nest = nla_nest_start(msg, RDMA_NLDEV_ATTR_DRIVER);

	return (struct details){ .msg = msg, .nest = nest, .full = !nest };
}

static int end(struct details *details)
{
	if (details->full) {
		nla_nest_cancel(details->msg, details->nest);
		return -EMSGSIZE;
	}
	nla_nest_end(details->msg, details->nest);
	return 0;
}

static void put_number(struct details *details, const char *name, u32 value)
{
	details->full = details->full || rdma_nl_put_driver_u32(details->msg, name, value);
}

static void put_text(struct details *details, const char *name, const char *text)
{
	details->full = details->full || rdma_nl_put_driver_string(details->msg, name, text);
}

static void put_address(struct details *details, const char *name, const struct in6_addr *addr)
{
	char text[INET6_ADDRSTRLEN];

	if (ipv6_addr_v4mapped(addr))
		snprintf(text, sizeof(text), "%pI4", &addr->s6_addr32[3]);
	else
		snprintf(text, sizeof(text), "%pI6c", addr);
	put_text(details, name, text);
}

static void put_work_queue(struct details *details, const char *size, const char *posted,
			   const struct xroce_ring *ring)
{
	if (!ring->header)
		return;
	put_number(details, size, ring->entries);
	put_number(details, posted, xroce_ring_ready(ring, ring->index));
}

static void put_paths(struct details *details, const struct xroce_qp *qp)
{
	/* The core shows the peer of every other connected type. */
	if (qp->transport == XROCE_OPCODE_XRC)
		put_number(details, "peer-qpn", qp->dest_qpn);
	put_address(details, "src", &qp->primary.flow.saddr);
	put_address(details, "dst", &qp->primary.flow.daddr);
	if (!qp->alternate.loaded)
		return;
	put_number(details, "alt-port", qp->alternate.flow.port);
	put_address(details, "alt-src", &qp->alternate.flow.saddr);
	put_address(details, "alt-dst", &qp->alternate.flow.daddr);
	put_number(details, "migrations", qp->mig.count);
	if (qp->backup.on)
		put_text(details, "backup", qp->backup.away ? "in-use" : "standby");
}

int xroce_fill_res_qp_entry(struct sk_buff *msg, struct ib_qp *ibqp)
{
	struct xroce_runner *runner = to_xroce_runner(ibqp);
	const struct xroce_qp *qp = &runner->qp;
	struct details details = begin(msg);

	spin_lock_bh(&runner->lock);
	put_work_queue(&details, "sq-size", "sq-posted", &qp->sq.ring);
	put_work_queue(&details, "rq-size", "rq-posted", &qp->rq.ring);
	if (qp->primary.loaded) {
		if (xroce_qp_has_sq(qp))
			put_number(&details, "unacked", qp->req.sent - qp->req.unacked);
		put_paths(&details, qp);
	}
	spin_unlock_bh(&runner->lock);
	return end(&details);
}

int xroce_fill_res_cq_entry(struct sk_buff *msg, struct ib_cq *ibcq)
{
	static const char * const wakes[] = { "no", "solicited", "all" };
	struct xroce_cq *cq = to_xroce_cq(ibcq);
	const struct xroce_ring *ring = &cq->ring;
	struct details details = begin(msg);
	u32 unpolled, wake;

	spin_lock_bh(&cq->lock);
	unpolled = min(ring->index - READ_ONCE(ring->header->consumer), ring->entries);
	wake = READ_ONCE(ring->header->wake);
	spin_unlock_bh(&cq->lock);
	put_number(&details, "unpolled", unpolled);
	put_text(&details, "armed", wakes[wake < ARRAY_SIZE(wakes) ? wake : XROCE_WAKE_NEVER]);
	return end(&details);
}

int xroce_fill_res_mr_entry(struct sk_buff *msg, struct ib_mr *ibmr)
{
	int access = READ_ONCE(to_xroce_mr(ibmr)->access);
	struct details details = begin(msg);
	const char remote[] = {
		access & IB_ACCESS_REMOTE_READ ? 'r' : '-',
		access & IB_ACCESS_REMOTE_WRITE ? 'w' : '-',
		access & IB_ACCESS_REMOTE_ATOMIC ? 'a' : '-',
		'\0'
	};

	put_text(&details, "local", access & IB_ACCESS_LOCAL_WRITE ? "rw" : "r-");
	put_text(&details, "remote", remote);
	return end(&details);
}

int xroce_fill_res_srq_entry(struct sk_buff *msg, struct ib_srq *ibsrq)
{
	struct xroce_srq *srq = to_xroce_srq(ibsrq);
	struct details details = begin(msg);

	/* The core's srqn is an index in the dump, not what a peer sends. */
	if (srq->xrcd)
		put_number(&details, "wire-srqn", srq->number);
	spin_lock_bh(&srq->lock);
	put_work_queue(&details, "size", "posted", &srq->rq.ring);
	put_number(&details, "limit", srq->limit);
	spin_unlock_bh(&srq->lock);
	return end(&details);
}
