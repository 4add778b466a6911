// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/backup.h"

struct entry {
	struct list_head link;		/* in the device's list */
	struct list_head all_link;
	const struct xroce_dev *dev;
	struct xroce_backup_rule rule;
	struct rcu_head rcu;
};

static LIST_HEAD(entries);
static DEFINE_MUTEX(entries_lock);

static struct entry *find(const struct xroce_dev *dev, const struct in6_addr *peer)
{
	struct entry *entry;

	list_for_each_entry_rcu(entry, &dev->backup_rules, link, lockdep_is_held(&entries_lock))
		if (ipv6_addr_equal(&entry->rule.peer, peer))
			return entry;
	return NULL;
}

const struct xroce_backup_rule *xroce_backup_find(const struct xroce_dev *dev,
						  const struct xroce_flow *flow)
{
	static const struct in6_addr any;
	const struct entry *entry;

	/* A container's connection must not move to a path that avoids the container's firewall. */
	if (flow->netns)
		return NULL;
	entry = find(dev, &flow->daddr) ?: find(dev, &any);
	return entry ? &entry->rule : NULL;
}

int xroce_backup_insert(struct xroce_dev *dev, const struct xroce_backup_rule *rule)
{
	struct entry *entry;

	guard(mutex)(&entries_lock);
	if (find(dev, &rule->peer))
		return -EEXIST;
	entry = kzalloc(sizeof(*entry), GFP_KERNEL);
	if (!entry)
		return -ENOMEM;
	entry->dev = dev;
	entry->rule = *rule;
	list_add_tail_rcu(&entry->link, &dev->backup_rules);
	list_add_tail(&entry->all_link, &entries);
	return 0;
}

static bool matches(const struct xroce_flow *flow, const struct xroce_flow *given)
{
	return (!given->port || given->port == flow->port) &&
	       (ipv6_addr_any(&given->saddr) || ipv6_addr_equal(&given->saddr, &flow->saddr)) &&
	       (ipv6_addr_any(&given->daddr) || ipv6_addr_equal(&given->daddr, &flow->daddr));
}

static void remove_entry(struct entry *entry)
{
	list_del_rcu(&entry->link);
	list_del(&entry->all_link);
	kfree_rcu(entry, rcu);
}

int xroce_backup_remove(struct xroce_dev *dev, const struct xroce_backup_rule *rule)
{
	struct entry *entry;

	guard(mutex)(&entries_lock);
	entry = find(dev, &rule->peer);
	if (!entry || !matches(&entry->rule.flow, &rule->flow))
		return -ENOENT;
	remove_entry(entry);
	return 0;
}

void xroce_backup_remove_all(struct xroce_dev *dev)
{
	struct entry *entry, *next;

	guard(mutex)(&entries_lock);
	list_for_each_entry_safe(entry, next, &dev->backup_rules, link)
		remove_entry(entry);
}

int xroce_backup_for_each(long *next,
			  int (*visit)(const struct xroce_dev *dev,
				       const struct xroce_backup_rule *rule, void *arg),
			  void *arg)
{
	const struct entry *entry;
	long number = 0;
	int err;

	guard(mutex)(&entries_lock);
	list_for_each_entry(entry, &entries, all_link) {
		if (number++ < *next)
			continue;
		err = visit(entry->dev, &entry->rule, arg);
		if (err)
			return err;
		*next = number;
	}
	return 0;
}
