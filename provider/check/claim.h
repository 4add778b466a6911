/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Finds requests that race for the same bytes. A receive claims its buffer until it is polled. A
 * read, an atomic or a write claims its target only while it is held, because from then on a
 * program that watches memory may know that it is done.
 */
#ifndef XROCE_PROVIDER_CHECK_CLAIM_H
#define XROCE_PROVIDER_CHECK_CLAIM_H

#include "request.h"

/* Reports what a new request collides with, and puts its own claims in force. */
void stake_claims(struct request *request);
void drop_claims(struct request *request);
/* Reports inline data that is copied from the buffer of a held read. */
void check_inline_source(const struct checked_qp *qp, const void *address, size_t length);

/* Whether a receive, or a later read of the same QP, may have changed the bytes of a send. */
bool device_may_write(const struct span *source);

#endif
