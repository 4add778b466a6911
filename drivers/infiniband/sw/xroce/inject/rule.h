/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The rules of `xroce inject` for packets. Without any, the data path pays one load for them. */
#ifndef XROCE_INJECT_RULE_H
#define XROCE_INJECT_RULE_H

#include <linux/prandom.h>
#include <uapi/rdma/xroce-netlink.h>

#include "wire/frame.h"

#define XROCE_MAX_INJECT_RULES	256

struct xroce_inject_rule {
	enum xroce_action action;
	u32 port;		/* these two may be 0, for any */
	u32 qpn;
	bool inbound;
	u32 after;
	u32 count;		/* 0 for no end */
	u32 share;
	u32 seed;
	u32 delay;		/* in microseconds */
	struct xroce_flow path;	/* that a cut of one QP is on */

	/* The rest is filled in when it is added. */
	u32 number;
	u32 passed;		/* up to @after */
	u64 hits;
	struct rnd_state random;
	struct list_head link;
};

struct xroce_inject_rules {
	spinlock_t lock;	/* guards the rest, and each rule; nests inside a QP's lock */
	struct list_head list;	/* by rising number */
	u32 last_number;
};

void xroce_inject_rules_init(struct xroce_inject_rules *rules);

/* Takes over a kmalloc()ed rule, unless it returns -ENOSPC. */
int xroce_inject_rules_add(struct xroce_inject_rules *rules, struct xroce_inject_rule *rule);
/* Removes the rules that have this port and this QP, either of which may be 0 for any. */
void xroce_inject_rules_clear(struct xroce_inject_rules *rules, u32 port, u32 qpn);
/* Copies the first rule from @number on. Returns false if there is none. */
bool xroce_inject_rules_get(struct xroce_inject_rules *rules, u32 number,
			    struct xroce_inject_rule *copy);

/* What is to become of a packet of @qpn. The first rule that hits decides, and sets @delay. */
enum xroce_action xroce_inject_pick(struct xroce_inject_rules *rules,
				    const struct xroce_flow *flow,
				    u32 qpn, bool inbound, u32 *delay);
/* For a request that needs a receive. */
bool xroce_inject_pick_rnr(struct xroce_inject_rules *rules, const struct xroce_flow *flow,
			   u32 qpn);

#endif
