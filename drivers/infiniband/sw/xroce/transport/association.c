// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/random.h>
#include <net/ip.h>

#include "object/hca.h"
#include "transport/association.h"

#define STATE_BITS	3

static_assert(BIT(STATE_BITS) >= XROCE_NUM_PATH_STATES);

enum xroce_path_state xroce_slot_state(const struct xroce_association *association, u32 slot,
				       enum ib_mtu mtu)
{
	lockdep_assert_held(&association->lock);
	if (!(association->offered & BIT(slot)))
		return XROCE_PATH_REFUSED;
	return xroce_monitor_state(&association->slots[slot].monitor, mtu);
}

int xroce_association_best(const struct xroce_association *association, unsigned long slots,
			   enum ib_mtu mtu)
{
	const struct xroce_slot *paths = association->slots;
	int slot, best = -ENOENT;

	slots &= association->offered;
	for_each_set_bit(slot, &slots, XROCE_SLOTS)
		if (xroce_slot_state(association, slot, mtu) == XROCE_PATH_WORKING &&
		    (best < 0 || paths[slot].senders < paths[best].senders))
			best = slot;
	return best;
}

/* Unlike the best path, the first stays the same from one datagram to the next. */
u32 xroce_association_detour(const struct xroce_association *association, enum ib_mtu mtu)
{
	u32 slot;

	if (!xroce_path_has_failed(xroce_slot_state(association, XROCE_HOME_SLOT, mtu)))
		return XROCE_HOME_SLOT;
	for_each_set_bit(slot, &association->offered, XROCE_SLOTS)
		if (!xroce_path_has_failed(xroce_slot_state(association, slot, mtu)) &&
		    association->slots[slot].monitor.state == XROCE_PATH_WORKING)
			return slot;
	return XROCE_HOME_SLOT;
}

static void next_generation(struct xroce_association *association)
{
	WRITE_ONCE(association->generation, association->generation + 1);
}

static void report(struct xroce_association *association, u32 slot)
{
	struct xroce_slot *path = &association->slots[slot];
	struct xroce_report report = {
		.what = XROCE_REPORT_PATH,
		.port = path->flow.port,
		.flow = &path->flow,
		.number = xroce_path_number(association->number, slot),
		.from = path->reported,
		.to = xroce_slot_state(association, slot, association->mtu),
	};

	if (report.to == report.from || report.to == XROCE_PATH_CHECKING ||
	    !xroce_association_is_active(association))
		return;
	association->found_cut |= report.from == XROCE_PATH_WORKING;
	path->reported = report.to;
	xroce_report(association->hca, &report);
}

/* Follows whatever may have changed the state of the path in @slot. */
static void publish(struct xroce_association *association, u32 slot)
{
	u16 states = 0;
	int mtu;

	for (mtu = IB_MTU_256; mtu <= IB_MTU_4096; mtu++)
		states = states << STATE_BITS | xroce_slot_state(association, slot, mtu);
	if (states == association->slots[slot].states)
		return;
	association->slots[slot].states = states;
	next_generation(association);
	report(association, slot);
}

static void fill(struct xroce_association *association, u32 slot, const struct xroce_flow *flow)
{
	struct xroce_slot *path = &association->slots[slot];

	*path = (struct xroce_slot){
		.flow = {
			.sport = IB_ROCE_UDP_ENCAP_VALID_PORT_MIN | get_random_u16(),
			.hop_limit = IPDEFTTL,
			.vlan_id = XROCE_NO_VLAN,
		},
		.token = get_random_u64(),
		.senders = path->senders,
	};
	xroce_flow_set_path(&path->flow, flow);
	association->offered |= BIT(slot);
	association->verified &= ~BIT(slot);
	next_generation(association);
}

void xroce_association_init(struct xroce_association *association, struct xroce_hca *hca,
			    const struct xroce_flow *home)
{
	spin_lock_init(&association->lock);
	association->hca = hca;
	association->mtu = IB_MTU_256;
	fill(association, XROCE_HOME_SLOT, home);
	association->verified = BIT(XROCE_HOME_SLOT);
}

/* What was known of the home when its heartbeats stopped may no longer hold. */
static void resume(struct xroce_association *association)
{
	if (xroce_association_is_active(association))
		return;
	xroce_monitor_restart(&association->slots[XROCE_HOME_SLOT].monitor);
	publish(association, XROCE_HOME_SLOT);
}

void xroce_association_join(struct xroce_association *association, enum ib_mtu mtu, bool watcher)
{
	spin_lock(&association->lock);
	resume(association);
	association->users++;
	association->watchers += watcher;
	association->mtu = max(association->mtu, mtu);
	spin_unlock(&association->lock);
}

void xroce_association_leave(struct xroce_association *association, bool watcher)
{
	if (!association)
		return;
	spin_lock_bh(&association->lock);
	association->users--;
	association->watchers -= watcher;
	spin_unlock_bh(&association->lock);
}

void xroce_association_set_policy(struct xroce_association *association, bool protects,
				  bool balances)
{
	spin_lock(&association->lock);
	resume(association);
	if (protects != association->protects || balances != association->balances)
		next_generation(association);
	association->protects = protects;
	WRITE_ONCE(association->balances, balances);
	if (!protects)
		association->offered = BIT(XROCE_HOME_SLOT);
	spin_unlock(&association->lock);
}

static void offer(struct xroce_association *association, u32 slot, const struct xroce_flow *flow,
		  u8 gid_index)
{
	struct xroce_slot *path = &association->slots[slot];

	if (!xroce_flows_equal(&path->flow, flow)) {
		fill(association, slot, flow);
	} else if (!(association->offered & BIT(slot))) {
		xroce_monitor_restart(&path->monitor);
		association->offered |= BIT(slot);
		next_generation(association);
	}
	path->flow.ifindex = flow->ifindex;
	WRITE_ONCE(path->flow.vlan_id, flow->vlan_id);
	path->gid_index = gid_index;
	publish(association, slot);
}

void xroce_association_offer(struct xroce_association *association, u32 slot,
			     const struct xroce_flow *flow, u8 gid_index)
{
	spin_lock(&association->lock);
	if (slot == XROCE_HOME_SLOT || association->protects)
		offer(association, slot, flow, gid_index);
	spin_unlock(&association->lock);
}

void xroce_association_withdraw(struct xroce_association *association, unsigned long slots)
{
	spin_lock(&association->lock);
	if (association->offered & slots)
		next_generation(association);
	association->offered &= ~slots;
	spin_unlock(&association->lock);
}

void xroce_association_set_ports(struct xroce_association *association, unsigned long live_ports)
{
	u32 slot;

	spin_lock(&association->lock);
	for_each_set_bit(slot, &association->offered, XROCE_SLOTS) {
		struct xroce_slot *path = &association->slots[slot];

		if (live_ports & BIT(path->flow.port))
			xroce_monitor_unblock(&path->monitor, XROCE_PATH_PORT_DOWN);
		else
			xroce_monitor_block(&path->monitor, XROCE_PATH_PORT_DOWN);
		publish(association, slot);
	}
	spin_unlock(&association->lock);
}

static void hurry(struct xroce_association *association)
{
	u32 slot;

	for_each_set_bit(slot, &association->offered, XROCE_SLOTS)
		association->slots[slot].monitor.hurried = true;
}

void xroce_association_alarm(struct xroce_association *association)
{
	spin_lock(&association->lock);
	association->alarms = association->offered;
	hurry(association);
	spin_unlock(&association->lock);
}

/* A path's own newest echo is older than its wait, so it need not be left out. */
static struct xroce_witness witness(const struct xroce_association *association, u64 now)
{
	struct xroce_witness witness = { .mtu = association->mtu };
	u32 slot;

	for_each_set_bit(slot, &association->offered, XROCE_SLOTS) {
		const struct xroce_monitor *monitor = &association->slots[slot].monitor;

		witness.echoed = max(witness.echoed, monitor->echoed);
		witness.doubt |= xroce_monitor_in_doubt(monitor, now);
	}
	return witness;
}

static unsigned long checked_slots(const struct xroce_association *association)
{
	return xroce_association_is_active(association) ? association->offered : 0;
}

void xroce_association_tick(struct xroce_association *association, u64 now)
{
	struct xroce_witness others;
	unsigned long slots;
	u32 slot;

	spin_lock(&association->lock);
	slots = checked_slots(association);
	others = witness(association, now);
	for_each_set_bit(slot, &slots, XROCE_SLOTS) {
		struct xroce_slot *path = &association->slots[slot];
		u32 port_mtu = READ_ONCE(association->hca->mtu[path->flow.port - 1]);

		xroce_monitor_tick(&path->monitor, &others, ib_mtu_int_to_enum(port_mtu), now);
		publish(association, slot);
	}
	spin_unlock(&association->lock);
}

int xroce_association_poll(struct xroce_association *association, struct xroce_flow *flow,
			   struct xroce_heartbeat *heartbeat, u64 now)
{
	int slot;

	spin_lock(&association->lock);
	for_each_set_bit(slot, &association->offered, XROCE_SLOTS) {
		struct xroce_slot *path = &association->slots[slot];

		if (!path->monitor.due)
			continue;
		*flow = path->flow;
		*heartbeat = (struct xroce_heartbeat){
			.token = cpu_to_be64(path->token),
			.sent_at = cpu_to_be64(now),
			.home_saddr = xroce_home(association)->saddr,
			.home_daddr = xroce_home(association)->daddr,
			.mtu = __ffs(path->monitor.due),
			.alarm = __test_and_clear_bit(slot, &association->alarms),
		};
		path->monitor.due &= ~BIT(heartbeat->mtu);
		break;
	}
	spin_unlock(&association->lock);
	return slot < XROCE_SLOTS ? slot : -ENOENT;
}

void xroce_association_sent(struct xroce_association *association, u32 slot,
			    enum xroce_counter fate)
{
	struct xroce_monitor *monitor = &association->slots[slot].monitor;

	spin_lock(&association->lock);
	if (fate == XROCE_TX_NO_PATH) {
		xroce_monitor_block(monitor, XROCE_PATH_NO_ROUTE);
	} else if (fate == XROCE_TX_FILTERED) {
		xroce_monitor_block(monitor, XROCE_PATH_FILTERED);
	} else {
		xroce_monitor_unblock(monitor, XROCE_PATH_NO_ROUTE);
		xroce_monitor_unblock(monitor, XROCE_PATH_FILTERED);
	}
	publish(association, slot);
	spin_unlock(&association->lock);
}

u64 xroce_association_deadline(const struct xroce_association *association, u64 now)
{
	struct xroce_witness others = witness(association, now);
	unsigned long slots = checked_slots(association);
	u64 deadline = U64_MAX;
	u32 slot;

	lockdep_assert_held(&association->lock);
	for_each_set_bit(slot, &slots, XROCE_SLOTS)
		deadline = min(deadline,
			       xroce_monitor_deadline(&association->slots[slot].monitor, &others));
	return deadline;
}

static int find(const struct xroce_association *association, unsigned long slots,
		const struct xroce_flow *flow)
{
	int slot;

	for_each_set_bit(slot, &slots, XROCE_SLOTS)
		if (xroce_flows_opposite(&association->slots[slot].flow, flow))
			return slot;
	return -ENOENT;
}

int xroce_association_find(struct xroce_association *association, const struct xroce_flow *flow)
{
	int slot;

	spin_lock(&association->lock);
	/* A path that was withdrawn from one slot may be back in another. */
	slot = find(association, association->verified & association->offered, flow);
	if (slot < 0)
		slot = find(association, association->verified, flow);
	spin_unlock(&association->lock);
	return slot;
}

void xroce_association_answer(struct xroce_association *association,
			      struct xroce_heartbeat *echo, const struct xroce_flow *flow)
{
	int slot;

	spin_lock(&association->lock);
	slot = find(association, association->offered, flow);
	if (slot >= 0 && association->protects) {
		echo->known = true;
		echo->home_port = xroce_home(association)->port;
		if (association->verified & BIT(slot))
			echo->number = cpu_to_be32(association->number);
		if (echo->alarm)
			hurry(association);
	}
	spin_unlock(&association->lock);
}

static void take_echo(struct xroce_association *association, u32 slot,
		      const struct xroce_heartbeat *echo, u64 now)
{
	u32 number = echo->known ? be32_to_cpu(echo->number) & XROCE_24_BITS : 0;
	struct xroce_witness others = witness(association, now);

	if (echo->known) {
		if (memcmp(&association->peer_addresses, &echo->addresses, sizeof(echo->addresses)))
			next_generation(association);
		association->verified |= BIT(slot);
		association->peer_number = number ?: association->peer_number;
		association->peer_home_port = echo->home_port;
		association->peer_addresses = echo->addresses;
		association->needed_at = now;
	}
	xroce_monitor_echo(&association->slots[slot].monitor, &others, echo->mtu,
			   be64_to_cpu(echo->sent_at), slot == XROCE_HOME_SLOT || number, now);
	publish(association, slot);
}

bool xroce_association_echo(struct xroce_association *association,
			    const struct xroce_heartbeat *echo, const struct xroce_flow *flow,
			    u64 now)
{
	bool own;
	int slot;

	spin_lock(&association->lock);
	slot = find(association, association->offered, flow);
	own = slot >= 0 && be64_to_cpu(echo->token) == association->slots[slot].token;
	if (own)
		take_echo(association, slot, echo, now);
	spin_unlock(&association->lock);
	return own;
}

bool xroce_association_use(struct xroce_association *association, u32 slot, u64 now)
{
	struct xroce_monitor *monitor = &association->slots[slot].monitor;

	if (!xroce_monitor_is_resting(monitor, now))
		return false;
	spin_lock(&association->lock);
	xroce_monitor_use(monitor, now);
	spin_unlock(&association->lock);
	return true;
}
