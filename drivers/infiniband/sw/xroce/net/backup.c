// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/etherdevice.h>
#include <rdma/ib_cm.h>

#include "net/address.h"
#include "net/backup.h"
#include "net/routing.h"

struct entry {
	struct list_head link;
	struct xroce_backup_rule rule;
	/* The link addresses that connections have had for the peer's two addresses, or 0. */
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

static atomic64_t *mac_of(struct entry *entry, const struct xroce_dev *dev,
			  const struct in6_addr *addr)
{
	if (entry->rule.dev != dev)
		return NULL;
	if (ipv6_addr_equal(&entry->rule.peer, addr))
		return &entry->peer_mac;
	return ipv6_addr_equal(&entry->rule.flow.daddr, addr) ? &entry->via_mac : NULL;
}

/* Of every connection: one without a backup may lead to the address that another's scouts use. */
static void note_mac(const struct xroce_runner *runner)
{
	const struct xroce_qp *qp = &runner->qp;
	const struct xroce_path *own = qp->backup.away ? &qp->alternate : &qp->primary;
	u64 mac = ether_addr_to_u64(own->dmac);
	struct entry *entry;

	guard(rcu)();
	list_for_each_entry_rcu(entry, &entries, link) {
		atomic64_t *known = mac_of(entry, runner->dev, &own->flow.daddr);

		if (known && mac)
			atomic64_set(known, mac);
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

void xroce_backup_update(struct xroce_runner *runner)
{
	const struct xroce_flow *home = xroce_backup_home(&runner->qp), *flow;
	const struct xroce_address *own;
	const struct entry *entry;

	lockdep_assert_held(&runner->lock);
	note_mac(runner);
	if (!home)
		return;

	guard(rcu)();
	entry = find(runner->dev, &home->daddr);
	if (!entry) {
		xroce_backup_stop(&runner->qp);
		return;
	}
	flow = &entry->rule.flow;
	own = xroce_address_of(xroce_dev_port(runner->dev, flow->port), flow);
	xroce_backup_start(&runner->qp, flow, own ? own->gid_index : 0);
}

static bool update_one(struct xroce_runner *runner, void *unused)
{
	bool was_on = runner->qp.backup.on;

	xroce_backup_update(runner);
	return runner->qp.backup.on != was_on;
}

static int choose_source(struct xroce_dev *dev, struct xroce_flow *flow,
			 struct netlink_ext_ack *extack)
{
	struct xroce_port *port = xroce_dev_port(dev, flow->port);
	const struct xroce_address *own;

	guard(rcu)();
	if (ipv6_addr_any(&flow->saddr) && !xroce_flow_choose_source(port, flow)) {
		NL_SET_ERR_MSG_FMT(extack, "port %u has no route to the peer's other address",
				   flow->port);
		return -ENETUNREACH;
	}
	if (ipv6_addr_v4mapped(&flow->saddr) != xroce_flow_is_ipv4(flow)) {
		NL_SET_ERR_MSG(extack, "one path cannot mix IPv4 and IPv6");
		return -EINVAL;
	}
	own = xroce_address_of(port, flow);
	if (!own) {
		NL_SET_ERR_MSG_FMT(extack, "port %u does not have that address", flow->port);
		return -EADDRNOTAVAIL;
	}
	flow->ifindex = own->ifindex;
	flow->hop_limit = IPDEFTTL;
	return 0;
}

int xroce_backup_add(const struct xroce_backup_rule *rule, struct netlink_ext_ack *extack)
{
	struct xroce_flow flow = rule->flow;
	struct entry *entry;
	int err;

	if (!xroce_address_is_unicast(&rule->peer) || !xroce_address_is_unicast(&flow.daddr)) {
		NL_SET_ERR_MSG(extack, "the peer's addresses must be unicast");
		return -EINVAL;
	}
	err = choose_source(rule->dev, &flow, extack);
	if (err)
		return err;

	guard(mutex)(&entries_lock);
	if (find(rule->dev, &rule->peer)) {
		NL_SET_ERR_MSG(extack, "that peer already has a backup");
		return -EEXIST;
	}
	entry = kzalloc(sizeof(*entry), GFP_KERNEL);
	if (!entry)
		return -ENOMEM;
	entry->rule = *rule;
	entry->rule.flow = flow;
	list_add_tail_rcu(&entry->link, &entries);
	xroce_runners_visit(rule->dev, update_one, NULL);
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

int xroce_backup_del(const struct xroce_backup_rule *rule, struct netlink_ext_ack *extack)
{
	struct entry *entry;

	guard(mutex)(&entries_lock);
	entry = find(rule->dev, &rule->peer);
	if (!entry || !matches(&entry->rule.flow, &rule->flow)) {
		NL_SET_ERR_MSG(extack, "there is no such backup");
		return -ENOENT;
	}
	remove_entry(entry);
	xroce_runners_visit(rule->dev, update_one, NULL);
	return 0;
}

void xroce_backup_del_all(struct xroce_dev *dev)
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
	const struct entry *entry = find(dev, &batch->flow.daddr);

	return entry && is_disconnect(&batch->descs[0].bytes) ? &entry->rule.flow : NULL;
}
