/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Makes and frees requests, and says what they do. */
#ifndef XROCE_PROVIDER_CHECK_REQUEST_H
#define XROCE_PROVIDER_CHECK_REQUEST_H

#include "model.h"

/* Both add the request to the end of its queue. */
struct request *new_send(struct checked_qp *qp, const struct xroce_send_wqe *wqe,
			 struct site *site);
struct request *new_receive(struct receive_queue *rq, const struct ibv_recv_wr *wr,
			    struct site *site);
void free_slot(struct request *request);
/* Frees the request and its slot. Its completion must be in no CQ. */
void free_request(struct request *request);

/* Returns the size of a WQE with its scatter entries or inline data. */
size_t wqe_size(const struct xroce_send_wqe *wqe);

/* As in "the RDMA write". */
const char *noun_of(const struct request *request);
/* The PD of its lkeys. */
struct ibv_pd *pd_of(const struct request *request);
const struct object *owner_of(const struct request *request);
/* Returns the IBV_ACCESS_ bit that a send needs at the peer, or 0. */
unsigned int remote_right(const struct request *send);

/* Whether it is a read or an atomic, whose result is written to its buffer. */
static inline bool has_result(const struct request *request)
{
	return !request->rq &&
	       remote_right(request) & (IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC);
}

static inline bool needs_receive(const struct request *send)
{
	uint8_t opcode = send->wqe->opcode;

	return opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM ||
	       opcode == IBV_WR_SEND_WITH_INV || opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
}

/* The body sees each of a request's spans as "span". */
#define for_each_span(request) \
	for (struct span *span = first_span(request); span; span = next_span(span))

static inline struct span *first_span(struct request *request)
{
	return request->num_spans ? request->spans : NULL;
}

static inline struct span *next_span(struct span *span)
{
	return span + 1 < span->request->spans + span->request->num_spans ? span + 1 : NULL;
}

#endif
