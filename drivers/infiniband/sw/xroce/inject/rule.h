/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The injection rules of `xroce inject`: which packets to hit, and what to do to them. */
#ifndef XROCE_INJECT_RULE_H
#define XROCE_INJECT_RULE_H

#include <linux/prandom.h>
#include <uapi/rdma/xroce-netlink.h>

#include "wire/frame.h"

#define XROCE_MAX_INJECT_RULES	256

struct xroce_inject_rule {
	enum xroce_action action;
	u32 port;		/* 0 matches any port, and likewise for @qpn */
	u32 qpn;
	bool inbound;
	u32 after;
	u32 count;		/* the most hits, or 0 for no limit */
	u32 share;
	u32 seed;
	u32 delay;		/* in microseconds */
	struct xroce_flow path;	/* the path that a cut of one QP applies to */

	/* xroce_inject_rules_add() fills in the rest. */
	u32 number;
	u32 passed;	/* packets let through so far, up to @after */
	u64 hits;
	struct rnd_state random;
	struct list_head link;
};

struct xroce_inject_rules {
	spinlock_t lock;	/* guards the list and each rule; nests inside a QP's lock */
	struct list_head list;	/* sorted by the rules' numbers */
	u32 last_number;
};

void xroce_inject_rules_init(struct xroce_inject_rules *rules);

/* Takes ownership of the kmalloc()ed @rule, unless it returns -ENOSPC. */
int xroce_inject_rules_add(struct xroce_inject_rules *rules, struct xroce_inject_rule *rule);
/* Removes the rules that have this port and this QP, either of which may be 0 for any. */
void xroce_inject_rules_clear(struct xroce_inject_rules *rules, u32 port, u32 qpn);
/* Copies the first rule whose number is at least @number. Returns false if there is none. */
bool xroce_inject_rules_get(struct xroce_inject_rules *rules, u32 number,
			    struct xroce_inject_rule *copy);

/* Returns the action for a packet of @qpn. The first rule that hits decides, and sets @delay. */
enum xroce_action xroce_inject_pick(struct xroce_inject_rules *rules,
				    const struct xroce_flow *flow,
				    u32 qpn, bool inbound, u32 *delay);
/* Whether an RNR rule hits a request, which needs a receive WQE. */
bool xroce_inject_pick_rnr(struct xroce_inject_rules *rules, const struct xroce_flow *flow,
			   u32 qpn);

#endif
