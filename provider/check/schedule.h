/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Decides when the device gets each send, and in what order. */
#ifndef XROCE_PROVIDER_CHECK_SCHEDULE_H
#define XROCE_PROVIDER_CHECK_SCHEDULE_H

#include "request.h"

/* The QP has new requests. */
void schedule_posts(struct checked_qp *qp);
/* The program is polling some CQ. */
void schedule_poll(void);
/* Starts what has waited long enough, and sets the timer for the rest. */
void schedule_timer(void);

/* These start held requests at once and in order: a QP's, or all of the process's. */
void start_all_of(struct checked_qp *qp);
void start_all(void);
/* Starts those messages that would be lost if they came before a receive that is being posted. */
void start_impatient(void);
/* Call this before a QP's held requests are freed. */
void unschedule(struct checked_qp *qp);

/* Returns a held datagram that uses an address handle, or NULL. */
struct request *find_held_datagram(const struct ibv_context *context, uint32_t ahn);

#endif
