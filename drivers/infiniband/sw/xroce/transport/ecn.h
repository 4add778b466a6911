/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Explicit congestion notification (ECN), as in the IBA's annex A17.9. A congested switch marks a
 * packet's IP header instead of dropping it, the receiver answers with a congestion notification
 * packet (CNP), and the sender slows down.
 */
#ifndef XROCE_TRANSPORT_ECN_H
#define XROCE_TRANSPORT_ECN_H

#include <net/inet_ecn.h>

#include "transport/batch.h"

struct xroce_qp;

/* The CNP that a QP owes. */
struct xroce_cnp {
	struct xroce_flow flow;
	u32 dest_qpn;
	bool pending;
	u64 quiet_until;
};

static inline void xroce_ecn_set(struct xroce_flow *flow, u8 codepoint)
{
	flow->traffic_class = (flow->traffic_class & ~INET_ECN_MASK) | codepoint;
}

/* Takes note of a packet from the QP's peer whose IP header is marked. */
void xroce_ecn_marked(struct xroce_qp *qp, const struct xroce_packet *pkt, u64 now);
enum xroce_counter xroce_cnp_receive(struct xroce_qp *qp, const struct xroce_packet *pkt, u64 now);
/* Returns true if it has made a CNP, which needs the batch to itself. */
bool xroce_cnp_poll(struct xroce_qp *qp, struct xroce_batch *batch);

#endif
