/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Holds the packets that `xroce inject` delays. Each is a copy, since the original may point at
 * the sender's memory.
 */
#ifndef XROCE_INJECT_DELAY_H
#define XROCE_INJECT_DELAY_H

#include <linux/hrtimer.h>

#include "net/runner.h"

struct xroce_delayed_packet {
	struct xroce_flow flow;
	u32 qpn;			/* the sender's, if it is outbound */
	bool inbound;
	struct xroce_tx_desc desc;	/* its bytes follow this structure */
	u64 due;
	struct list_head link;
};

struct xroce_delay_line;

/* Sends or delivers a packet whose time has come. */
typedef void (*xroce_release_fn)(struct xroce_delay_line *line, struct xroce_run *run,
				 const struct xroce_delayed_packet *packet);

struct xroce_delay_line {
	spinlock_t lock;		/* guards @packets and @length */
	struct list_head packets;	/* in the order in which they are due */
	u32 length;
	struct hrtimer timer;
	xroce_release_fn release;
};

void xroce_delay_init(struct xroce_delay_line *line, xroce_release_fn release);
/* Frees the packets. Call it once nothing can send or receive on the device. */
void xroce_delay_cleanup(struct xroce_delay_line *line);

/*
 * Queues a copy of @original, whose first four fields are set, for @delay microseconds.
 * Returns false if there is no room. Needs bottom halves off.
 */
bool xroce_delay_add(struct xroce_delay_line *line, const struct xroce_delayed_packet *original,
		     u32 delay);
/* Makes every packet due now. */
void xroce_delay_flush(struct xroce_delay_line *line);

#endif
