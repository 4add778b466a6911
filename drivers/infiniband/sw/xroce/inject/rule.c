// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/pid.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "inject/rule.h"

#define STATUS(name, value, flags)	[value] = { #name, flags },
#define VERB(constant, name, flags)	{ #name, flags },

const struct xroce_status_info xroce_statuses[] = { XROCE_STATUSES(STATUS) };
const struct xroce_verb_info xroce_verbs[] = { XROCE_VERBS(VERB) };

const struct xroce_operation_info xroce_operations[] = {
	[XROCE_OPERATION_SEND]		= { "send", XROCE_SEND },
	[XROCE_OPERATION_WRITE]		= { "write", XROCE_WRITE },
	[XROCE_OPERATION_READ]		= { "read", XROCE_READ },
	[XROCE_OPERATION_ATOMIC]	= { "atomic", XROCE_ATOMIC },
	[XROCE_OPERATION_ATOMIC_WRITE]	= { "atomic-write", XROCE_ATOMIC_WRITE },
	[XROCE_OPERATION_FLUSH]		= { "flush", XROCE_FLUSH },
	[XROCE_OPERATION_ACK]		= { "ack", XROCE_ACK },
	[XROCE_OPERATION_READ_RESPONSE]	= { "read-response", XROCE_READ_RESPONSE },
	[XROCE_OPERATION_ATOMIC_ACK]	= { "atomic-ack", XROCE_ATOMIC_ACK },
	[XROCE_OPERATION_CNP]		= { "cnp", XROCE_CNP },
};

void xroce_inject_rules_init(struct xroce_inject_rules *rules)
{
	spin_lock_init(&rules->lock);
	INIT_LIST_HEAD(&rules->list);
	rules->last_number = 0;
}

void xroce_inject_rule_free(struct xroce_inject_rule *rule)
{
	put_pid(rule->key.target.pid);
	kfree(rule);
}

static void remove_rule(struct xroce_inject_rule *rule)
{
	list_del(&rule->link);
	xroce_inject_rule_free(rule);
}

int xroce_inject_rules_add(struct xroce_inject_rules *rules, struct xroce_inject_rule *rule)
{
	struct xroce_inject_rule *old, *next;
	unsigned long flags;
	bool room;

	rule->passed = 0;
	rule->hits = 0;
	prandom_seed_state(&rule->random, rule->seed);

	spin_lock_irqsave(&rules->lock, flags);
	list_for_each_entry_safe(old, next, &rules->list, link)
		if (!memcmp(&old->key, &rule->key, sizeof(rule->key)))
			remove_rule(old);
	room = list_count_nodes(&rules->list) < XROCE_MAX_INJECT_RULES;
	if (room) {
		rule->number = ++rules->last_number;
		list_add_tail(&rule->link, &rules->list);
	}
	spin_unlock_irqrestore(&rules->lock, flags);
	return room ? 0 : -ENOSPC;
}

static bool covers(const struct xroce_inject_target *wide, const struct xroce_inject_target *narrow)
{
	return (!wide->port || wide->port == narrow->port) &&
	       (!wide->qpn || wide->qpn == narrow->qpn) &&
	       (!wide->pid || wide->pid == narrow->pid) &&
	       (!*wide->label.text || !strcmp(wide->label.text, narrow->label.text));
}

void xroce_inject_rules_clear(struct xroce_inject_rules *rules,
			      const struct xroce_inject_target *target)
{
	struct xroce_inject_rule *rule, *next;
	unsigned long flags;

	spin_lock_irqsave(&rules->lock, flags);
	list_for_each_entry_safe(rule, next, &rules->list, link)
		if (covers(target, &rule->key.target))
			remove_rule(rule);
	spin_unlock_irqrestore(&rules->lock, flags);
}

bool xroce_inject_rules_get(struct xroce_inject_rules *rules, u32 number,
			    struct xroce_inject_rule *copy, pid_t *pid)
{
	const struct xroce_inject_rule *rule;
	unsigned long flags;
	bool found = false;

	spin_lock_irqsave(&rules->lock, flags);
	list_for_each_entry(rule, &rules->list, link) {
		found = rule->number >= number;
		if (found) {
			*copy = *rule;
			*pid = pid_vnr(rule->key.target.pid);
			break;
		}
	}
	spin_unlock_irqrestore(&rules->lock, flags);
	return found;
}

static bool matches(const struct xroce_inject_rule *rule,
		    const struct xroce_inject_subject *subject)
{
	const struct xroce_inject_key *key = &rule->key;
	const struct xroce_flow *flow = subject->flow;

	if (!(subject->actions & BIT(key->action)) || !covers(&key->target, &subject->of))
		return false;
	if (key->action == XROCE_ACTION_REFUSE)
		return key->verb == subject->verb;
	if (key->action == XROCE_ACTION_COMPLETE &&
	    !(xroce_statuses[rule->value].flags & subject->status_flags))
		return false;
	return (!key->operation || xroce_operations[key->operation].traits & subject->traits) &&
	       (!key->opcode || key->opcode == subject->opcode) &&
	       (ipv6_addr_any(&key->peer) ||
		ipv6_addr_equal(&key->peer, subject->inbound ? &flow->saddr : &flow->daddr));
}

/* A QP that is named by its label may be yet to come, so its first packet shows its path. */
static bool is_on_cut_path(struct xroce_inject_rule *rule,
			   const struct xroce_inject_subject *subject)
{
	if (!rule->key.target.qpn && !*rule->key.target.label.text)
		return true;
	if (!rule->path.port && subject->inbound)
		xroce_flow_set_way_back(&rule->path, subject->flow);
	else if (!rule->path.port)
		rule->path = *subject->flow;
	return subject->inbound ? xroce_flows_opposite(&rule->path, subject->flow) :
				  xroce_flows_equal(&rule->path, subject->flow);
}

static bool hit(struct xroce_inject_rule *rule, const struct xroce_inject_subject *subject)
{
	bool own_way = subject->inbound == rule->key.inbound;
	bool cut = rule->key.action == XROCE_ACTION_CUT;

	if (!matches(rule, subject) || (cut && !is_on_cut_path(rule, subject)))
		return false;
	/* A heartbeat meets what every packet would, but must not disturb a count or a seed. */
	if (subject->flow && !subject->of.qpn)
		return rule->passed >= rule->after && !rule->count && (cut || own_way) &&
		       get_random_u32_below(XROCE_SHARE_ALL) < rule->share;
	if (rule->passed < rule->after) {
		rule->passed += own_way;
		return false;
	}
	/*
	 * A cut hits both directions. Its own direction only says which packets count for @after.
	 */
	if ((!cut && !own_way) || (rule->count && rule->hits == rule->count))
		return false;
	if (reciprocal_scale(prandom_u32_state(&rule->random), XROCE_SHARE_ALL) >= rule->share)
		return false;
	rule->hits++;
	return true;
}

enum xroce_action xroce_inject_pick(struct xroce_inject_rules *rules,
				    const struct xroce_inject_subject *subject, u32 *value)
{
	enum xroce_action action = XROCE_ACTION_NONE;
	struct xroce_inject_rule *rule;
	unsigned long flags;

	spin_lock_irqsave(&rules->lock, flags);
	list_for_each_entry(rule, &rules->list, link) {
		if (hit(rule, subject)) {
			action = rule->key.action;
			*value = rule->value;
			break;
		}
	}
	spin_unlock_irqrestore(&rules->lock, flags);
	return action;
}
