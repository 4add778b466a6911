// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "peer.h"

/* The peer may become ready after the first send, but is not asked for ever. */
#define MAX_TRIES	8

static bool query_peer(const struct checked_qp *qp, struct xroce_peer *peer)
{
	return !qp->object.dying && !xroce_query_peer(qp->ibv, peer) &&
	       peer->state >= IBV_QPS_RTR && peer->state <= IBV_QPS_SQD;
}

static const struct site *peers_rtr(const struct checked_qp *qp)
{
	const struct checked_qp *peer = find_own_peer(qp);

	return peer ? peer->to_rtr : NULL;
}

static void compare_mtu(struct checked_qp *qp, const struct xroce_peer *peer)
{
	uint32_t mtu = 128U << qp->attr.path_mtu;
	const struct checked_qp *own_peer;

	if (mtu == peer->mtu)
		return;
	qp->mtu_differs = true;
	own_peer = find_own_peer(qp);
	if (own_peer && own_peer->mtu_differs && own_peer != qp)
		return;
	report(FINDING(MTU_MISMATCH, &qp->object, {
			CALL("This end's was set", qp->to_rtr),
			CALL("The peer's was set", peers_rtr(qp)),
		}),
	       "This end's path MTU is %u, but its peer's is %u", mtu, peer->mtu);
}

/* The peer must expect a PSN that this end has sent already, or will send next. */
static void compare_psn(const struct checked_qp *qp, const struct xroce_peer *peer)
{
	uint32_t first = qp->attr.sq_psn, sent = (query_attr(qp).sq_psn - first) & PSN_MASK;

	if (((peer->expected_psn - first) & PSN_MASK) > sent)
		report(FINDING(PSN_MISMATCH, &qp->object, {
				CALL("sq_psn was set", qp->to_rts),
				CALL("The peer's rq_psn was set", peers_rtr(qp)),
			}),
		       "This end's sq_psn is %#x, but its peer expects %#x", first,
		       peer->expected_psn);
}

void compare_ends(struct checked_qp *qp)
{
	struct xroce_peer peer;

	if (qp->compared || !qp->to_rtr || !qp->to_rts)
		return;
	if (query_peer(qp, &peer)) {
		compare_mtu(qp, &peer);
		if (is_reliable(qp))
			compare_psn(qp, &peer);
		qp->compared = true;
	}
	qp->compared |= ++qp->tries_to_compare % MAX_TRIES == 0;
}

void compare_depth(const struct request *send)
{
	struct checked_qp *qp = send->qp;
	struct xroce_peer peer;

	if (qp->compared_depth || !has_result(send))
		return;
	qp->compared_depth = true;
	if (!query_peer(qp, &peer) || qp->attr.max_rd_atomic <= peer.max_dest_rd_atomic)
		return;
	qp->too_deep = true;
	report(FINDING(TOO_MANY_READS, &qp->object, {
			CALL("The request was posted", send->site),
			CALL("max_rd_atomic was set", qp->to_rts),
			CALL("The peer's max_dest_rd_atomic was set", peers_rtr(qp)),
		}),
	       "This end may have %u reads and atomics outstanding, which is %u more than its peer's max_dest_rd_atomic of %u",
	       qp->attr.max_rd_atomic, qp->attr.max_rd_atomic - peer.max_dest_rd_atomic,
	       peer.max_dest_rd_atomic);
}
