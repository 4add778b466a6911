/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Judges a post that has met a full send queue. That is no mistake in a program which then polls
 * and tries again, so the finding is tentative until the program has done either.
 */
#ifndef XROCE_PROVIDER_CHECK_FULL_QUEUE_H
#define XROCE_PROVIDER_CHECK_FULL_QUEUE_H

#include "model.h"

void note_full_queue(struct checked_qp *qp, struct site *site);
/* A post to @qp has succeeded; or this thread has polled @cq. */
void note_room(struct checked_qp *qp);
void note_poll(struct checked_cq *cq);
/* The QP is going. Its finding, if any, stands. */
void forget_full_queue(struct checked_qp *qp);

#endif
