/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The send window: how many packets a requester may leave unacknowledged on one path. It begins
 * at its largest, halves on loss, and grows by one with each acknowledgment.
 */
#ifndef XROCE_TRANSPORT_WINDOW_H
#define XROCE_TRANSPORT_WINDOW_H

#include <linux/minmax.h>
#include <linux/types.h>

#define XROCE_MIN_WINDOW	16
#define XROCE_MAX_WINDOW	128

struct xroce_window {
	u16 size;	/* in packets */
};

/* For a path that is new, or that the QP has just migrated to. */
static inline void xroce_window_reset(struct xroce_window *window)
{
	window->size = XROCE_MAX_WINDOW;
}

static inline void xroce_window_on_ack(struct xroce_window *window)
{
	if (window->size < XROCE_MAX_WINDOW)
		window->size++;
}

static inline void xroce_window_on_loss(struct xroce_window *window)
{
	window->size = max(window->size / 2, XROCE_MIN_WINDOW);
}

static inline bool xroce_window_is_full(const struct xroce_window *window, u32 in_flight)
{
	return in_flight >= window->size;
}

/*
 * Whether a packet sets AckReq, @distance PSNs after the last that did. Several packets in each
 * window do, so that one lost ACK does not stall it.
 */
static inline bool xroce_window_wants_ack(const struct xroce_window *window, u32 distance)
{
	return distance >= window->size / 4;
}

#endif
