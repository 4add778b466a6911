// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/slab.h>

#include "net/fault.h"

void xroce_faults_init(struct xroce_faults *faults)
{
	spin_lock_init(&faults->lock);
	INIT_LIST_HEAD(&faults->rules);
	faults->last_number = 0;
}

static void remove_rule(struct xroce_fault *rule)
{
	list_del(&rule->link);
	kfree(rule);
}

int xroce_faults_add(struct xroce_faults *faults, struct xroce_fault *rule)
{
	struct xroce_fault *old, *next;
	bool room;

	rule->passed = 0;
	rule->hits = 0;
	prandom_seed_state(&rule->random, rule->seed);

	spin_lock_bh(&faults->lock);
	list_for_each_entry_safe(old, next, &faults->rules, link)
		if (old->action == rule->action && old->port == rule->port &&
		    old->qpn == rule->qpn && old->inbound == rule->inbound)
			remove_rule(old);
	room = list_count_nodes(&faults->rules) < XROCE_MAX_FAULTS;
	if (room) {
		rule->number = ++faults->last_number;
		list_add_tail(&rule->link, &faults->rules);
	}
	spin_unlock_bh(&faults->lock);
	return room ? 0 : -ENOSPC;
}

void xroce_faults_clear(struct xroce_faults *faults, u32 port, u32 qpn)
{
	struct xroce_fault *rule, *next;

	spin_lock_bh(&faults->lock);
	list_for_each_entry_safe(rule, next, &faults->rules, link)
		if ((!port || rule->port == port) && (!qpn || rule->qpn == qpn))
			remove_rule(rule);
	spin_unlock_bh(&faults->lock);
}

bool xroce_faults_get(struct xroce_faults *faults, u32 number, struct xroce_fault *copy)
{
	const struct xroce_fault *rule;
	bool found = false;

	spin_lock_bh(&faults->lock);
	list_for_each_entry(rule, &faults->rules, link) {
		found = rule->number >= number;
		if (found) {
			*copy = *rule;
			break;
		}
	}
	spin_unlock_bh(&faults->lock);
	return found;
}

static bool on_path(const struct xroce_flow *path, const struct xroce_flow *flow, bool inbound)
{
	return inbound ? xroce_flows_opposite(path, flow) : xroce_flows_equal(path, flow);
}

static bool hit(struct xroce_fault *rule, const struct xroce_flow *flow, u32 qpn, bool inbound)
{
	bool cut = rule->action == XROCE_ACTION_CUT;

	if ((rule->port && rule->port != flow->port) || (rule->qpn && rule->qpn != qpn) ||
	    (cut && rule->qpn && !on_path(&rule->path, flow, inbound)))
		return false;
	if (rule->passed < rule->after) {
		rule->passed += inbound == rule->inbound;
		return false;
	}
	/* A cut's direction says only which packets lead up to it. */
	if ((!cut && inbound != rule->inbound) || (rule->count && rule->hits == rule->count))
		return false;
	if (reciprocal_scale(prandom_u32_state(&rule->random), XROCE_SHARE_ALL) >= rule->share)
		return false;
	rule->hits++;
	return true;
}

static enum xroce_action pick(struct xroce_faults *faults, const struct xroce_flow *flow, u32 qpn,
			      bool inbound, bool rnr, u32 *delay)
{
	enum xroce_action action = XROCE_ACTION_NONE;
	struct xroce_fault *rule;

	spin_lock_bh(&faults->lock);
	list_for_each_entry(rule, &faults->rules, link) {
		bool is_rnr = rule->action == XROCE_ACTION_RNR;

		if (is_rnr == rnr && hit(rule, flow, qpn, inbound)) {
			action = rule->action;
			*delay = rule->delay;
			break;
		}
	}
	spin_unlock_bh(&faults->lock);
	return action;
}

enum xroce_action xroce_faults_pick(struct xroce_faults *faults, const struct xroce_flow *flow,
				    u32 qpn, bool inbound, u32 *delay)
{
	return pick(faults, flow, qpn, inbound, false, delay);
}

bool xroce_faults_pick_rnr(struct xroce_faults *faults, const struct xroce_flow *flow, u32 qpn)
{
	u32 delay;

	return pick(faults, flow, qpn, true, true, &delay);
}
