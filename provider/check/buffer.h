/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Sees to it that a request's memory stays as it was posted: registered, mapped and, if it is to be
 * sent, unchanged. The first four functions follow a request through its life.
 */
#ifndef XROCE_PROVIDER_CHECK_BUFFER_H
#define XROCE_PROVIDER_CHECK_BUFFER_H

#include "request.h"

void note_buffers(struct request *request);
void check_buffers_at_start(struct request *send);
/* The program is getting the request's completion, or a later one. */
void check_buffers_at_end(struct request *request);
void forget_buffers(struct request *request);

/* Reports the requests that still need a region which is being deregistered or changed. */
void check_region_unused(struct checked_mr *mr, const char *verb);

/* Asks the driver about one of a request's lkeys, and about a send's rkey. */
struct xroce_verdict try_span(const struct span *span, uint32_t length, uint32_t flags);
void try_remote(struct request *send);

#endif
