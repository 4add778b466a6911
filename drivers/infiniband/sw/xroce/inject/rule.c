// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/random.h>
#include <linux/slab.h>

#include "inject/rule.h"

void xroce_inject_rules_init(struct xroce_inject_rules *rules)
{
	spin_lock_init(&rules->lock);
	INIT_LIST_HEAD(&rules->list);
	rules->last_number = 0;
}

static void remove_rule(struct xroce_inject_rule *rule)
{
	list_del(&rule->link);
	kfree(rule);
}

int xroce_inject_rules_add(struct xroce_inject_rules *rules, struct xroce_inject_rule *rule)
{
	struct xroce_inject_rule *old, *next;
	bool room;

	rule->passed = 0;
	rule->hits = 0;
	prandom_seed_state(&rule->random, rule->seed);

	spin_lock_bh(&rules->lock);
	list_for_each_entry_safe(old, next, &rules->list, link)
		if (old->action == rule->action && old->port == rule->port &&
		    old->qpn == rule->qpn && old->inbound == rule->inbound)
			remove_rule(old);
	room = list_count_nodes(&rules->list) < XROCE_MAX_INJECT_RULES;
	if (room) {
		rule->number = ++rules->last_number;
		list_add_tail(&rule->link, &rules->list);
	}
	spin_unlock_bh(&rules->lock);
	return room ? 0 : -ENOSPC;
}

void xroce_inject_rules_clear(struct xroce_inject_rules *rules, u32 port, u32 qpn)
{
	struct xroce_inject_rule *rule, *next;

	spin_lock_bh(&rules->lock);
	list_for_each_entry_safe(rule, next, &rules->list, link)
		if ((!port || rule->port == port) && (!qpn || rule->qpn == qpn))
			remove_rule(rule);
	spin_unlock_bh(&rules->lock);
}

bool xroce_inject_rules_get(struct xroce_inject_rules *rules, u32 number,
			    struct xroce_inject_rule *copy)
{
	const struct xroce_inject_rule *rule;
	bool found = false;

	spin_lock_bh(&rules->lock);
	list_for_each_entry(rule, &rules->list, link) {
		found = rule->number >= number;
		if (found) {
			*copy = *rule;
			break;
		}
	}
	spin_unlock_bh(&rules->lock);
	return found;
}

static bool on_path(const struct xroce_flow *path, const struct xroce_flow *flow, bool inbound)
{
	return inbound ? xroce_flows_opposite(path, flow) : xroce_flows_equal(path, flow);
}

static bool hit(struct xroce_inject_rule *rule, const struct xroce_flow *flow, u32 qpn,
		bool inbound)
{
	bool cut = rule->action == XROCE_ACTION_CUT;

	if ((rule->port && rule->port != flow->port) || (rule->qpn && rule->qpn != qpn) ||
	    (cut && rule->qpn && !on_path(&rule->path, flow, inbound)))
		return false;
	/* A heartbeat meets what every packet would, but must not disturb a count or a seed. */
	if (!qpn)
		return rule->passed >= rule->after && !rule->count &&
		       (cut || inbound == rule->inbound) &&
		       get_random_u32_below(XROCE_SHARE_ALL) < rule->share;
	if (rule->passed < rule->after) {
		rule->passed += inbound == rule->inbound;
		return false;
	}
	/*
	 * A cut hits both directions. Its own direction only says which packets count for @after.
	 */
	if ((!cut && inbound != rule->inbound) || (rule->count && rule->hits == rule->count))
		return false;
	if (reciprocal_scale(prandom_u32_state(&rule->random), XROCE_SHARE_ALL) >= rule->share)
		return false;
	rule->hits++;
	return true;
}

static enum xroce_action pick(struct xroce_inject_rules *rules, const struct xroce_flow *flow,
			      u32 qpn, bool inbound, bool rnr, u32 *delay)
{
	enum xroce_action action = XROCE_ACTION_NONE;
	struct xroce_inject_rule *rule;

	spin_lock_bh(&rules->lock);
	list_for_each_entry(rule, &rules->list, link) {
		bool is_rnr = rule->action == XROCE_ACTION_RNR;

		if (is_rnr == rnr && hit(rule, flow, qpn, inbound)) {
			action = rule->action;
			*delay = rule->delay;
			break;
		}
	}
	spin_unlock_bh(&rules->lock);
	return action;
}

enum xroce_action xroce_inject_pick(struct xroce_inject_rules *rules,
				    const struct xroce_flow *flow,
				    u32 qpn, bool inbound, u32 *delay)
{
	return pick(rules, flow, qpn, inbound, false, delay);
}

bool xroce_inject_pick_rnr(struct xroce_inject_rules *rules, const struct xroce_flow *flow,
			   u32 qpn)
{
	u32 delay;

	return pick(rules, flow, qpn, true, true, &delay);
}
