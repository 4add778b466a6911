/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Finds a program that sleeps on a CQ whose completions came before it was armed, and so will bring
 * no event. Such a CQ is a suspect until those have been polled, or an event has been raised.
 */
#ifndef XROCE_PROVIDER_CHECK_SLEEP_H
#define XROCE_PROVIDER_CHECK_SLEEP_H

#include "model.h"

/* The program has armed @cq, which holds @count such completions. */
void suspect(struct checked_cq *cq, uint32_t count, const struct site *site);
/* Lowers that count, or with UINT32_MAX ends the suspicion. */
void acquit(struct checked_cq *cq, uint32_t count);
/* Whether to hold new completions back, since their event would hide the mistake. */
bool under_observation(const struct checked_cq *cq);

/* A CQ with a channel is also looked at now and then, in case the program never arms it. */
void start_patrolling(struct checked_cq *cq);
void stop_patrolling(struct checked_cq *cq);

void look_for_sleepers(void);

#endif
