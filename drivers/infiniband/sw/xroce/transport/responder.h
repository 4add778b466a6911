/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Carries out the requests that arrive on a connection. */
#ifndef XROCE_TRANSPORT_RESPONDER_H
#define XROCE_TRANSPORT_RESPONDER_H

#include "object/rq.h"
#include "wire/packet.h"

struct xroce_qp;

/* The XRC SRQ that a request named. */
struct xroce_srq_id {
	u32 number;
	u64 serial;
};

struct xroce_responder {
	u32 psn;		/* the one expected; only its low 24 bits count */
	u32 msn;
	bool nak_sent;		/* for @psn, so later packets are dropped in silence */

	/* The message in progress. */
	u32 kind;		/* XROCE_SEND, XROCE_WRITE, or 0 between messages */
	u32 offset;
	struct xroce_srq_id srq;
	struct xroce_sge remote;	/* of a write */
	bool holds_recv;	/* in the QP's @recv */
	bool force_rnr;	/* the runner sets it for one packet, which then gets an RNR NAK */
};

enum xroce_counter xroce_responder_receive(struct xroce_qp *qp, const struct xroce_packet *pkt);

/* Whether this is the next request of a reliable connection, and needs a receive. */
bool xroce_responder_needs_recv(const struct xroce_qp *qp, const struct xroce_header *hdr);

/* The memory that a peer names, as a list that needs @rights. */
struct xroce_sgl xroce_remote_sgl(const struct xroce_qp *qp, const struct ib_pd *pd,
				  const struct xroce_sge *remote, int rights);

#endif
