/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * An adapter may acknowledge a message before it has placed the data, so a send's completion says
 * nothing about the receive's buffer. The device places data first. To imitate such an adapter, the
 * checker puts the buffer's old bytes back, and the message there later. The program must not see
 * that happen, so it is done only for a message that a process with one thread sends to itself, and
 * only within a poll. One receive at a time is treated so.
 */
#ifndef XROCE_PROVIDER_CHECK_LATE_H
#define XROCE_PROVIDER_CHECK_LATE_H

#include "request.h"

/* The doorbell for @send, its QP's newest request, goes between these two. */
void save_receive_buffer(const struct request *send);
void withhold_message(void);

/* Places the withheld message, if there is one. */
void place_message(void);
/* Does that only if it belongs to @receive. */
void place_message_of(const struct request *receive);
/* Does that once it has waited long enough, and otherwise sets the timer. */
void place_overdue_message(void);

#endif
