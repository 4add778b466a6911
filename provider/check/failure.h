/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reports the requests that fail by the program's own fault, and why. */
#ifndef XROCE_PROVIDER_CHECK_FAILURE_H
#define XROCE_PROVIDER_CHECK_FAILURE_H

#include "request.h"

/* The request has a completion with an error. */
void explain_failure(struct request *request);
/* A UC peer drops a write that it refuses, so that is reported as it starts. */
void check_unreliable_write(const struct request *send);

#endif
