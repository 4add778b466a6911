/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The responder: checks and carries out the requests that arrive on a connection. */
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

/*
 * An injection rule's remote error must end the connection at both ends. So the request has this
 * plus the status as its reason, and an xroce responder refuses it in the way that gives that.
 */
#define XROCE_REFUSE_WITH	0x60

struct xroce_responder {
	u32 psn;	/* the expected PSN; only its low 24 bits count */
	u32 msn;
	bool nak_sent;	/* @psn has had a NAK, so later packets get none */
	bool resent;	/* the last packet has filled a gap, and seems to answer the NAK */
	u16 sport;	/* the UDP source port of the last packet that came in its turn */
	enum xroce_reason reason;	/* why the request in hand is refused */

	/* These describe the message in progress. */
	u32 kind;			/* XROCE_SEND, XROCE_WRITE, or 0 between messages */
	u32 offset;
	struct xroce_srq_id srq;
	struct xroce_sge remote;	/* the peer's address, length and rkey */
	bool holds_recv;		/* the QP's @recv holds a WQE */
	bool force_rnr;			/* set by an injection rule, for one packet */
};

enum xroce_counter xroce_responder_receive(struct xroce_qp *qp, const struct xroce_packet *pkt,
					   u64 now);
/* Carries out the early requests whose turn has come. Returns true if there may be more. */
bool xroce_responder_catch_up(struct xroce_qp *qp, u64 now);

static inline bool xroce_is_rnr_nak(u8 syndrome)
{
	return (syndrome & XROCE_SYNDROME_KIND) == XROCE_KIND_RNR;
}

/* Whether @hdr is the next request of a reliable connection, and needs a receive WQE. */
bool xroce_responder_needs_recv(const struct xroce_qp *qp, const struct xroce_header *hdr);

/* Returns the memory that a peer names as a scatter list, to be accessed with @rights. */
struct xroce_sgl xroce_remote_sgl(struct xroce_qp *qp, const struct ib_pd *pd,
				  const struct xroce_sge *remote, int rights);

#endif
