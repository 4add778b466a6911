/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The checker's thread, which keeps requests and events moving while the program calls no verb. It
 * starts when it is needed, and ends when it has been idle. All calls need the lock.
 */
#ifndef XROCE_PROVIDER_CHECK_TIMER_H
#define XROCE_PROVIDER_CHECK_TIMER_H

#include "model.h"

void wake_at(uint64_t time);

/* Returns the channel by which the real CQs of a context wake the thread, or NULL and an errno. */
struct ibv_comp_channel *private_channel(struct ibv_context *context);
/* Sets how a CQ is armed. The thread stays while any is. */
void set_armed(struct checked_cq *cq, enum arming armed);
bool any_armed(void);

/* The child of a fork() has no such thread, and must not take its parent's events. */
void forget_thread(void);

#endif
