/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Holds copies of the packets that `xroce inject` delays. */
#ifndef XROCE_NET_DELAY_H
#define XROCE_NET_DELAY_H

#include <linux/hrtimer.h>

#include "wire/frame.h"

struct xroce_delay_line {
	spinlock_t lock;	/* guards these two */
	struct list_head packets;	/* in the order in which they are due */
	u32 length;
	struct hrtimer timer;
};

struct xroce_late_packet {
	struct xroce_flow flow;
	u32 qpn;		/* of the sender */
	bool inbound;
	struct xroce_tx_desc desc;	/* its bytes follow this structure */
	u64 due;
	struct list_head link;
};

void xroce_delay_init(struct xroce_delay_line *line);
/* Once nothing can send or receive on the device. */
void xroce_delay_cleanup(struct xroce_delay_line *line);

/*
 * Copies @how, which has the first four fields, and its bytes. @delay is in microseconds.
 * Returns false if there is no room. With bottom halves off.
 */
bool xroce_delay(struct xroce_delay_line *line, const struct xroce_late_packet *how, u32 delay);
/* Lets all go now. */
void xroce_delay_hurry(struct xroce_delay_line *line);

#endif
