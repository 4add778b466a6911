/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Takes completions from the real CQ, puts them in the program's order, and makes them visible. A
 * completion is hidden for a few polls, unless the CQ is armed.
 */
#ifndef XROCE_PROVIDER_CHECK_COMPLETION_H
#define XROCE_PROVIDER_CHECK_COMPLETION_H

#include "request.h"

/* Takes what the real CQ has. It frees no request. @cq may be NULL. */
void drain(struct checked_cq *cq);
/* Makes the hidden completions visible whose poll has come, or @all. May raise the CQ's event. */
void reveal(struct checked_cq *cq, bool all);
/* Does both for an armed CQ, and has the real CQ wake the checker again. @cq may be NULL. */
void announce(struct checked_cq *cq);
/* Does both for a QP's CQs. */
void reveal_all_of(struct checked_qp *qp);
void raise_event(struct checked_cq *cq);
void disarm(struct checked_cq *cq);
/* Whether a completion would bring an event to a CQ that is armed in this way. */
bool brings_event(const struct request *request, enum arming armed);

/* Counts a signaled send towards its CQ, which must have room for all of those at once. */
void promise_completion(struct request *send);
/* Takes a request's completion out of @cq, if it is there. */
void remove_completion(struct checked_cq *cq, struct request *request);
/* Frees a QP's own requests, or only those without a successful completion that awaits a poll. */
void discard_requests(struct checked_qp *qp, bool all);
/* Frees the requests of an SRQ whose completions are in @cq: those of @qp, or all if it is NULL. */
void discard_completions(struct checked_cq *cq, const struct receive_queue *rq,
			 const struct checked_qp *qp);

#endif
