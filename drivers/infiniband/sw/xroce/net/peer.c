// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/etherdevice.h>

#include "net/backup.h"
#include "net/discover.h"
#include "net/heartbeat.h"

#define SURVEY_TIME	(500ULL * NSEC_PER_MSEC)
#define LINGER_TIME	(10ULL * NSEC_PER_SEC)

static_assert(BIT(XROCE_SLOT_BITS) >= XROCE_SLOTS);

static bool has_expired(const struct xroce_association *association, u64 now)
{
	return !association->users && now > association->needed_at + LINGER_TIME;
}

static void update(struct xroce_net_peer *peer, u64 now)
{
	struct xroce_association *association = &peer->association;
	bool changed = peer->announced != association->generation;
	u64 deadline;

	lockdep_assert_held(&association->lock);
	if (peer->closed)
		return;
	if (association->found_cut)
		atomic_set(&peer->dev->peers.found_cut, true);
	association->found_cut = false;
	if (changed || has_expired(association, now))
		queue_work(system_highpri_wq, &peer->dev->peers.work);
	if (changed)
		peer->survey_at = 0;
	peer->announced = association->generation;

	deadline = min(xroce_association_deadline(association, now), peer->survey_at);
	if (deadline >= peer->timer_at)
		return;
	peer->timer_at = deadline;
	hrtimer_start(&peer->timer, ns_to_ktime(deadline), HRTIMER_MODE_ABS_SOFT);
}

void xroce_peer_update(struct xroce_net_peer *peer, u64 now)
{
	spin_lock(&peer->association.lock);
	update(peer, now);
	spin_unlock(&peer->association.lock);
}

static void survey_soon(struct xroce_net_peer *peer)
{
	spin_lock(&peer->association.lock);
	peer->survey_at = 0;
	update(peer, ktime_get_ns());
	spin_unlock(&peer->association.lock);
}

/* Returns whether a survey is due. */
static bool begin_tick(struct xroce_net_peer *peer, u64 now)
{
	bool survey = false;

	spin_lock(&peer->association.lock);
	peer->timer_at = XROCE_NEVER;
	if (now >= peer->survey_at) {
		peer->survey_at = now + SURVEY_TIME;
		survey = xroce_association_is_active(&peer->association);
	}
	spin_unlock(&peer->association.lock);
	return survey;
}

static enum hrtimer_restart timer_expired(struct hrtimer *timer)
{
	struct xroce_net_peer *peer = container_of(timer, struct xroce_net_peer, timer);
	struct xroce_run run;
	bool survey;

	guard(rcu)();
	xroce_run_begin(&run);
	survey = begin_tick(peer, run.now);
	if (survey)
		xroce_discover(peer);
	xroce_association_set_ports(&peer->association, xroce_live_ports(peer->dev));
	xroce_heartbeats_send(&run, peer);
	if (survey)
		xroce_keep_neighbours(peer);
	xroce_peer_update(peer, run.now);
	xroce_run_finish(&run);
	return HRTIMER_NORESTART;
}

static void apply_rule(struct xroce_net_peer *peer)
{
	const struct xroce_backup_rule *rule;

	lockdep_assert_held(&peer->dev->peers.lock);
	rule = xroce_backup_find(peer->dev, xroce_home(&peer->association));
	xroce_association_set_policy(&peer->association, rule, rule && rule->balance);
}

struct xroce_net_peer *xroce_peer_next(struct xroce_dev *dev, struct xroce_net_peer *previous,
				       const struct in6_addr *saddr, const struct in6_addr *daddr)
{
	u32 bucket = hash_32(ipv6_addr_hash(daddr), HASH_BITS(dev->peers.by_address));
	struct hlist_node __rcu **next = previous ? &hlist_next_rcu(&previous->link) :
					 &hlist_first_rcu(&dev->peers.by_address[bucket]);
	struct xroce_net_peer *peer = hlist_entry_safe(rcu_dereference(*next), typeof(*peer), link);

	hlist_for_each_entry_from_rcu(peer, link)
		if (ipv6_addr_equal(&xroce_home(&peer->association)->daddr, daddr) &&
		    ipv6_addr_equal(&xroce_home(&peer->association)->saddr, saddr))
			break;
	return peer;
}

static struct xroce_net_peer *find(struct xroce_dev *dev, const struct xroce_flow *flow)
{
	struct xroce_net_peer *peer = NULL;

	while ((peer = xroce_peer_next(dev, peer, &flow->saddr, &flow->daddr)))
		if (xroce_flows_equal(xroce_home(&peer->association), flow))
			break;
	return peer;
}

static struct xroce_net_peer *add(struct xroce_dev *dev, const struct xroce_flow *flow,
				  const u8 *dmac, u64 now)
{
	struct xroce_peers *peers = &dev->peers;
	struct xroce_net_peer *peer;

	peer = peers->closed ? NULL : kzalloc(sizeof(*peer), GFP_ATOMIC | __GFP_NOWARN);
	if (!peer)
		return NULL;
	xroce_association_init(&peer->association, &dev->hca, flow);
	peer->association.needed_at = now;
	peer->dev = dev;
	peer->timer_at = XROCE_NEVER;
	hrtimer_setup(&peer->timer, timer_expired, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
	if (dmac && !is_zero_ether_addr(dmac))
		xroce_dmac_set(&peer->dmacs[XROCE_HOME_SLOT], flow->ifindex, dmac);
	apply_rule(peer);
	if (xroce_table_add(&peers->numbers, peer, &peer->association.number, GFP_ATOMIC)) {
		kfree(peer);
		return NULL;
	}
	hash_add_rcu(peers->by_address, &peer->link, ipv6_addr_hash(&flow->daddr));
	xroce_peer_update(peer, now);
	return peer;
}

struct xroce_net_peer *xroce_peer_get(struct xroce_dev *dev, const struct xroce_flow *flow,
				      u64 now)
{
	struct xroce_net_peer *peer = find(dev, flow);

	if (peer)
		return peer;
	spin_lock(&dev->peers.lock);
	peer = find(dev, flow) ?: add(dev, flow, NULL, now);
	spin_unlock(&dev->peers.lock);
	return peer;
}

struct xroce_association *xroce_peer_join(struct xroce_dev *dev, const struct xroce_flow *flow,
					  const u8 *dmac, enum ib_mtu mtu, bool watcher)
{
	u64 now = ktime_get_ns();
	struct xroce_net_peer *peer;

	spin_lock(&dev->peers.lock);
	peer = find(dev, flow) ?: add(dev, flow, dmac, now);
	if (peer) {
		xroce_association_join(&peer->association, mtu, watcher);
		xroce_peer_update(peer, now);
	}
	spin_unlock(&dev->peers.lock);
	return peer ? &peer->association : NULL;
}

void xroce_peers_apply_rules(struct xroce_dev *dev)
{
	struct xroce_net_peer *peer;
	unsigned long index;

	guard(rcu)();
	spin_lock_bh(&dev->peers.lock);
	xroce_for_each_peer(dev, index, peer) {
		apply_rule(peer);
		survey_soon(peer);
	}
	spin_unlock_bh(&dev->peers.lock);
}

void xroce_peers_ports_changed(struct xroce_dev *dev, unsigned long live_ports)
{
	struct xroce_net_peer *peer;
	unsigned long index;

	guard(rcu)();
	xroce_for_each_peer(dev, index, peer) {
		local_bh_disable();
		xroce_association_set_ports(&peer->association, live_ports);
		xroce_peer_update(peer, ktime_get_ns());
		local_bh_enable();
	}
}

/* Returns true if @peer has left the tables, and is to be freed. */
static bool close(struct xroce_net_peer *peer)
{
	struct xroce_peers *peers = &peer->dev->peers;

	spin_lock_bh(&peers->lock);
	spin_lock(&peer->association.lock);
	peer->closed = peers->closed || has_expired(&peer->association, ktime_get_ns());
	spin_unlock(&peer->association.lock);
	if (peer->closed) {
		hash_del_rcu(&peer->link);
		xroce_table_remove(&peers->numbers, peer->association.number);
	}
	spin_unlock_bh(&peers->lock);
	return peer->closed;
}

/* Only one caller runs at a time, so a peer that it finds stays. */
static void free_expired(struct xroce_dev *dev)
{
	struct xroce_net_peer *peer;
	unsigned long index;

	xroce_for_each_peer(dev, index, peer) {
		if (!close(peer))
			continue;
		hrtimer_cancel(&peer->timer);
		kfree_rcu(peer, rcu);
	}
}

static bool refresh(struct xroce_runner *runner, void *unused)
{
	return xroce_backup_is_stale(&runner->qp.backup) && xroce_backup_refresh(&runner->qp);
}

static void alarm_all(struct xroce_dev *dev)
{
	struct xroce_net_peer *peer;
	unsigned long index;

	guard(rcu)();
	xroce_for_each_peer(dev, index, peer) {
		local_bh_disable();
		xroce_association_alarm(&peer->association);
		xroce_peer_update(peer, ktime_get_ns());
		local_bh_enable();
	}
}

static void catch_up(struct work_struct *work)
{
	struct xroce_dev *dev = container_of(work, struct xroce_dev, peers.work);

	if (atomic_xchg(&dev->peers.found_cut, false))
		alarm_all(dev);
	xroce_runners_visit_busy_first(dev, refresh, NULL);
	if (!READ_ONCE(dev->peers.closed))
		free_expired(dev);
}

void xroce_peers_init(struct xroce_dev *dev)
{
	spin_lock_init(&dev->peers.lock);
	xroce_table_init(&dev->peers.numbers, XROCE_MAX_PEERS);
	INIT_WORK(&dev->peers.work, catch_up);
}

void xroce_peers_cleanup(struct xroce_dev *dev)
{
	struct xroce_peers *peers = &dev->peers;

	spin_lock_bh(&peers->lock);
	WRITE_ONCE(peers->closed, true);
	spin_unlock_bh(&peers->lock);
	flush_work(&peers->work);
	free_expired(dev);
	cancel_work_sync(&peers->work);
	xroce_table_cleanup(&peers->numbers);
}
