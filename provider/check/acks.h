/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A destroy waits until the object's events have been acknowledged. */
#ifndef XROCE_PROVIDER_CHECK_ACKS_H
#define XROCE_PROVIDER_CHECK_ACKS_H

#include "object.h"

/*
 * Waits, without the lock, until *@acked is @got. If nobody is going to see to that, it reports so
 * and ends the process. @event is where the program got the last event.
 */
void await_acks(const struct object *object, const char *verb, const uint32_t *acked, uint32_t got,
		const struct site *event, const char *ack_verb);

#endif
