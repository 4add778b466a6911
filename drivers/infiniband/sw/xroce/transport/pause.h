/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A QP sends nothing for a while after a full queue has refused one of its packets, or after a CNP
 * for packets that no send window covers. The pause doubles for as long as that goes on.
 */
#ifndef XROCE_TRANSPORT_PAUSE_H
#define XROCE_TRANSPORT_PAUSE_H

#include <linux/minmax.h>
#include <linux/time64.h>

#define XROCE_MIN_PAUSE		(50 * NSEC_PER_USEC)
#define XROCE_MAX_PAUSE		(4 * NSEC_PER_MSEC)

struct xroce_pause {
	u64 until;
	u64 refused_since;	/* 0, or since when the interface has taken no packet */
	u32 length;
	bool on;		/* as of the last poll or batch */
	bool link_full;		/* the runner has allowed the last poll no packet */
};

static inline void xroce_pause_start(struct xroce_pause *pause, bool longer, u64 now)
{
	/* A poll must see each pause end, or a flood of CNPs could silence the QP. */
	if (pause->on)
		return;
	pause->length = clamp_t(u32, longer ? 2 * pause->length : 0, XROCE_MIN_PAUSE,
				XROCE_MAX_PAUSE);
	pause->until = now + pause->length;
	pause->on = true;
}

#endif
