/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The injection rules of `xroce inject`: which packets, calls or requests to hit, and how. */
#ifndef XROCE_INJECT_RULE_H
#define XROCE_INJECT_RULE_H

#include <linux/prandom.h>
#include <uapi/rdma/xroce-inject.h>

#include "object/restrack.h"
#include "wire/frame.h"

#define XROCE_MAX_INJECT_RULES	256

/* Whom a rule is for. A field that is zero matches anyone. */
struct xroce_inject_target {
	u32 port;
	u32 qpn;
	struct xroce_label label;	/* a QP's */
	struct pid *pid;		/* the caller of a verb, or else the QP's maker */
};

/* What a rule does to whom. A new rule replaces one with the same bytes here. */
struct xroce_inject_key {
	struct xroce_inject_target target;
	enum xroce_action action;
	enum xroce_verb verb;		/* for XROCE_ACTION_REFUSE */
	enum xroce_operation operation;	/* 0 matches any, and likewise for the next two */
	u32 opcode;			/* one more than that of the BTH */
	struct in6_addr peer;
	bool inbound;
};

struct xroce_inject_rule {
	struct xroce_inject_key key;
	u32 after;
	u32 count;		/* the most hits, or 0 for no limit */
	u32 share;
	u32 seed;
	u32 value;		/* microseconds, an errno, a status or Mbit/s, by the action */
	struct xroce_flow path;	/* the path that a cut of one QP applies to */

	/* xroce_inject_rules_add() fills in the rest. */
	u32 number;
	u32 passed;	/* let through so far, up to @after */
	u64 hits;
	struct rnd_state random;
	struct list_head link;
};

struct xroce_inject_rules {
	spinlock_t lock;	/* guards the list and each rule; is taken with interrupts off */
	struct list_head list;	/* sorted by the rules' numbers */
	u32 last_number;
};

#define XROCE_PACKET_ACTIONS	(BIT(XROCE_ACTION_DROP) | BIT(XROCE_ACTION_DUPLICATE) | \
				 BIT(XROCE_ACTION_DELAY) | BIT(XROCE_ACTION_CORRUPT) | \
				 BIT(XROCE_ACTION_CUT) | BIT(XROCE_ACTION_MARK))

/* A packet, a call or a work request that a rule may hit. */
struct xroce_inject_subject {
	u32 actions;			/* a bit for each that can be done to it */
	struct xroce_inject_target of;
	const struct xroce_flow *flow;	/* NULL for a call */
	bool inbound;
	enum xroce_verb verb;
	u32 traits;			/* these two are 0 for what no program has asked for */
	u32 opcode;			/* as in a rule */
	u32 status_flags;		/* which statuses it can complete with */
};

/* Each enum ib_wc_status that a rule can give has a name and enum xroce_status_flags. */
extern const struct xroce_status_info {
	const char *name;
	u32 flags;
} xroce_statuses[IB_WC_GENERAL_ERR + 1];

extern const struct xroce_verb_info {
	const char *name;
	u32 flags;
} xroce_verbs[XROCE_NUM_VERBS];

extern const struct xroce_operation_info {
	const char *name;
	u32 traits;
} xroce_operations[XROCE_OPERATION_CNP + 1];

void xroce_inject_rules_init(struct xroce_inject_rules *rules);

/* Frees a kmalloc()ed rule, which holds its pid. */
void xroce_inject_rule_free(struct xroce_inject_rule *rule);
/* Takes ownership of @rule, unless it returns -ENOSPC. */
int xroce_inject_rules_add(struct xroce_inject_rules *rules, struct xroce_inject_rule *rule);
/* Removes the rules whose targets have all that @target has. */
void xroce_inject_rules_clear(struct xroce_inject_rules *rules,
			      const struct xroce_inject_target *target);
/*
 * Copies the first rule whose number is at least @number, and returns false if there is none. The
 * copy does not hold its pid, so *@pid is that in the caller's namespace.
 */
bool xroce_inject_rules_get(struct xroce_inject_rules *rules, u32 number,
			    struct xroce_inject_rule *copy, pid_t *pid);

/* Returns the action for @subject. The first rule that hits decides, and sets @value. */
enum xroce_action xroce_inject_pick(struct xroce_inject_rules *rules,
				    const struct xroce_inject_subject *subject, u32 *value);

#endif
