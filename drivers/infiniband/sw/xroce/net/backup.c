// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/etherdevice.h>
#include <rdma/ib_cm.h>

#include "net/backup.h"

struct entry {
	struct list_head link;
	struct xroce_backup_rule rule;
	/* The MAC addresses that connections have resolved for the peer's two addresses, or 0. */
	atomic64_t peer_mac;
	atomic64_t via_mac;
	struct rcu_head rcu;
};

static LIST_HEAD(entries);
static DEFINE_MUTEX(entries_lock);

static struct entry *find(const struct xroce_dev *dev, const struct in6_addr *peer)
{
	struct entry *entry;

	list_for_each_entry_rcu(entry, &entries, link, lockdep_is_held(&entries_lock))
		if (entry->rule.dev == dev && ipv6_addr_equal(&entry->rule.peer, peer))
			return entry;
	return NULL;
}

const struct xroce_flow *xroce_backup_find(const struct xroce_dev *dev,
					   const struct xroce_flow *flow)
{
	/* A container's connection must not move to a path that avoids the container's firewall. */
	const struct entry *entry = flow->netns ? NULL : find(dev, &flow->daddr);

	return entry ? &entry->rule.flow : NULL;
}

static atomic64_t *mac_of(struct entry *entry, const struct xroce_dev *dev,
			  const struct in6_addr *addr)
{
	if (entry->rule.dev != dev)
		return NULL;
	if (ipv6_addr_equal(&entry->rule.peer, addr))
		return &entry->peer_mac;
	return ipv6_addr_equal(&entry->rule.flow.daddr, addr) ? &entry->via_mac : NULL;
}

void xroce_backup_note_mac(const struct xroce_dev *dev, const struct in6_addr *addr, const u8 *mac)
{
	struct entry *entry;

	if (is_zero_ether_addr(mac))
		return;
	list_for_each_entry_rcu(entry, &entries, link) {
		atomic64_t *known = mac_of(entry, dev, addr);

		if (known)
			atomic64_set(known, ether_addr_to_u64(mac));
	}
}

bool xroce_backup_known_mac(const struct xroce_dev *dev, const struct in6_addr *addr, u8 *mac)
{
	struct entry *entry;

	list_for_each_entry_rcu(entry, &entries, link) {
		const atomic64_t *known = mac_of(entry, dev, addr);

		if (known && atomic64_read(known)) {
			u64_to_ether_addr(atomic64_read(known), mac);
			return true;
		}
	}
	return false;
}

int xroce_backup_insert(const struct xroce_backup_rule *rule)
{
	struct entry *entry;

	guard(mutex)(&entries_lock);
	if (find(rule->dev, &rule->peer))
		return -EEXIST;
	entry = kzalloc(sizeof(*entry), GFP_KERNEL);
	if (!entry)
		return -ENOMEM;
	entry->rule = *rule;
	list_add_tail_rcu(&entry->link, &entries);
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
	kfree_rcu(entry, rcu);
}

int xroce_backup_remove(const struct xroce_backup_rule *rule)
{
	struct entry *entry;

	guard(mutex)(&entries_lock);
	entry = find(rule->dev, &rule->peer);
	if (!entry || !matches(&entry->rule.flow, &rule->flow))
		return -ENOENT;
	remove_entry(entry);
	return 0;
}

void xroce_backup_remove_all(struct xroce_dev *dev)
{
	struct entry *entry, *next;

	guard(mutex)(&entries_lock);
	list_for_each_entry_safe(entry, next, &entries, link)
		if (entry->rule.dev == dev)
			remove_entry(entry);
}

int xroce_backup_for_each(long *next, int (*visit)(const struct xroce_backup_rule *rule, void *arg),
			  void *arg)
{
	const struct entry *entry;
	long number = 0;
	int err;

	guard(mutex)(&entries_lock);
	list_for_each_entry(entry, &entries, link) {
		if (number++ < *next)
			continue;
		err = visit(&entry->rule, arg);
		if (err)
			return err;
		*next = number;
	}
	return 0;
}

static bool is_disconnect(const struct xroce_bytes *bytes)
{
	struct xroce_packet pkt;
	struct ib_mad_hdr mad;

	if (xroce_packet_parse(&pkt, bytes) || pkt.hdr.payload_len < sizeof(mad))
		return false;
	xroce_bytes_read(bytes, pkt.payload_offset, &mad, sizeof(mad));
	return mad.mgmt_class == IB_MGMT_CLASS_CM &&
	       (mad.attr_id == CM_DREQ_ATTR_ID || mad.attr_id == CM_DREP_ATTR_ID);
}

const struct xroce_flow *xroce_backup_for_disconnect(struct xroce_dev *dev,
						     const struct xroce_batch *batch)
{
	const struct xroce_flow *flow = xroce_backup_find(dev, &batch->flow);

	return flow && is_disconnect(&batch->descs[0].bytes) ? flow : NULL;
}
