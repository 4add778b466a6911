// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "transport/qp.h"

/* Each move gives the retries back. After so many in vain, a QP goes home and stays there. */
#define MAX_MOVES	6
#define ANY_SLOT	GENMASK(XROCE_SLOTS - 1, 0)

bool xroce_backup_possible(const struct xroce_qp *qp)
{
	return !xroce_qp_is_datagram(qp) && xroce_qp_can_receive(qp) &&
	       (qp->backup.association || !qp->alternate.loaded);
}

/* Whether the QP counts towards its path's load. */
static bool is_sender(const struct xroce_qp *qp)
{
	return xroce_qp_is_reliable(qp) && xroce_qp_has_sq(qp);
}

static void count_sender(struct xroce_qp *qp, int change)
{
	if (is_sender(qp))
		qp->backup.association->slots[qp->backup.slot].senders += change;
}

static enum xroce_path_state state_of(const struct xroce_qp *qp, u32 slot)
{
	return xroce_slot_state(qp->backup.association, slot, qp->path_mtu);
}

static void load_alternate(struct xroce_qp *qp, u32 slot)
{
	const struct xroce_slot *path = &qp->backup.association->slots[slot];

	qp->alternate = qp->primary;
	xroce_flow_set_path(&qp->alternate.flow, &path->flow);
	qp->alternate.sgid_index = slot == XROCE_HOME_SLOT ? qp->backup.home_gid_index :
							     path->gid_index;
	qp->backup.standby = slot;
}

static void move(struct xroce_qp *qp, u32 slot, enum xroce_cause cause)
{
	struct xroce_backup *backup = &qp->backup;

	load_alternate(qp, slot);
	count_sender(qp, -1);
	backup->slot = slot;
	count_sender(qp, 1);
	backup->moves += xroce_qp_is_reliable(qp) && xroce_in_flight(&qp->req);
	qp->apm.probe.on = false;
	xroce_apm_swap_paths(qp, cause);
	xroce_apm_set_state(qp, IB_MIG_MIGRATED, cause);
}

static void show_standby(struct xroce_qp *qp)
{
	const struct xroce_association *association = qp->backup.association;
	unsigned long others = qp->backup.on ? association->offered & ~BIT(qp->backup.slot) : 0;
	int best = xroce_association_best(association, others, qp->path_mtu);

	/* If none works, it is one that has worked before. */
	others = others & association->verified ?: others;
	if (others)
		load_alternate(qp, best < 0 ? __ffs(others) : best);
	else
		qp->alternate = (struct xroce_path){};
	xroce_apm_set_state(qp, best < 0 ? IB_MIG_MIGRATED : IB_MIG_ARMED, XROCE_CAUSE_BACKUP);
}

/* Returns the best of @slots that the QP may move to, or -ENOENT. */
static int way_out(const struct xroce_qp *qp, unsigned long slots)
{
	if (qp->backup.moves >= MAX_MOVES)
		slots &= BIT(XROCE_HOME_SLOT);
	return xroce_association_best(qp->backup.association, slots, qp->path_mtu);
}

static void choose(struct xroce_qp *qp)
{
	const struct xroce_association *association = qp->backup.association;
	const struct xroce_slot *own = &association->slots[qp->backup.slot];
	enum xroce_path_state state = state_of(qp, qp->backup.slot);
	int best = way_out(qp, ANY_SLOT);

	if (best < 0)
		return;
	/* The slot may have been given other addresses. */
	if (xroce_path_has_failed(state) || !xroce_flows_equal(&own->flow, &qp->primary.flow))
		move(qp, best, state == XROCE_PATH_PORT_DOWN ? XROCE_CAUSE_PORT_DOWN :
							       XROCE_CAUSE_PATH_FAILED);
	else if (association->balances && is_sender(qp) &&
		 own->senders > association->slots[best].senders + 1 && !qp->backup.exhausted)
		move(qp, best, XROCE_CAUSE_BALANCE);
}

bool xroce_backup_refresh(struct xroce_qp *qp)
{
	struct xroce_backup *backup = &qp->backup;
	u32 count = qp->apm.count;

	spin_lock(&backup->association->lock);
	backup->generation = backup->association->generation;
	backup->on = backup->association->protects;
	if (xroce_qp_can_receive(qp)) {
		if (backup->on)
			choose(qp);
		show_standby(qp);
	}
	spin_unlock(&backup->association->lock);
	return qp->apm.count != count;
}

void xroce_backup_start(struct xroce_qp *qp, struct xroce_association *association)
{
	qp->backup = (struct xroce_backup){
		.association = association,
		.home_gid_index = qp->primary.sgid_index,
		.reply = qp->primary.flow,
	};
	scoped_guard(spinlock, &association->lock)
		count_sender(qp, 1);
	xroce_backup_refresh(qp);
}

void xroce_backup_forget(struct xroce_qp *qp)
{
	struct xroce_association *association = qp->backup.association;

	if (!association)
		return;
	spin_lock_bh(&association->lock);
	count_sender(qp, -1);
	spin_unlock_bh(&association->lock);
	xroce_association_leave(association, false);
	qp->backup = (struct xroce_backup){};
}

void xroce_backup_stop(struct xroce_qp *qp)
{
	struct xroce_backup *backup = &qp->backup;

	if (!backup->association)
		return;
	spin_lock_bh(&backup->association->lock);
	if (backup->slot != XROCE_HOME_SLOT &&
	    !xroce_path_has_failed(state_of(qp, XROCE_HOME_SLOT)))
		move(qp, XROCE_HOME_SLOT, XROCE_CAUSE_MODIFY);
	load_alternate(qp, XROCE_HOME_SLOT);
	spin_unlock_bh(&backup->association->lock);

	if (backup->slot == XROCE_HOME_SLOT)
		qp->alternate = (struct xroce_path){};
	qp->alternate.loaded = false;
	qp->apm.probe.on = false;
	xroce_apm_set_state(qp, IB_MIG_MIGRATED, XROCE_CAUSE_BACKUP);
	xroce_backup_forget(qp);
}

void xroce_backup_migrate(struct xroce_qp *qp, enum xroce_cause cause)
{
	spin_lock(&qp->backup.association->lock);
	if (state_of(qp, qp->backup.standby) == XROCE_PATH_WORKING) {
		move(qp, qp->backup.standby, cause);
		show_standby(qp);
		xroce_probe_start(&qp->apm.probe, xroce_qp_is_reliable(qp));
	}
	spin_unlock(&qp->backup.association->lock);
}

/* A silent path is better than none: it may have come back since its last heartbeat. */
static int second_chance(const struct xroce_qp *qp)
{
	const struct xroce_backup *backup = &qp->backup;
	int slot = way_out(qp, ~BIT(backup->slot));

	if (slot < 0 && backup->slot == XROCE_HOME_SLOT && qp->alternate.loaded &&
	    backup->association->verified & BIT(backup->standby) &&
	    state_of(qp, backup->standby) == XROCE_PATH_SILENT)
		return backup->standby;
	return slot;
}

bool xroce_backup_retries_exceeded(struct xroce_qp *qp)
{
	struct xroce_backup *backup = &qp->backup;
	int slot = -ENOENT;

	spin_lock(&backup->association->lock);
	if (backup->on && !backup->exhausted)
		slot = second_chance(qp);
	backup->exhausted |= BIT(backup->slot);
	if (slot < 0 && !(backup->exhausted & BIT(XROCE_HOME_SLOT)))
		slot = XROCE_HOME_SLOT;
	if (slot >= 0) {
		move(qp, slot, XROCE_CAUSE_RETRIES);
		show_standby(qp);
	}
	spin_unlock(&backup->association->lock);
	return slot >= 0;
}

static void follow_peer(struct xroce_qp *qp, u32 slot)
{
	spin_lock(&qp->backup.association->lock);
	if (qp->backup.on && way_out(qp, BIT(slot)) >= 0) {
		move(qp, slot, XROCE_CAUSE_PEER);
		show_standby(qp);
	}
	spin_unlock(&qp->backup.association->lock);
}

/* On UC, what is on its way would be overtaken, and so lost. */
static bool is_free_to_follow(const struct xroce_qp *qp)
{
	return xroce_qp_is_reliable(qp) && !xroce_in_flight(&qp->req) && !qp->apm.probe.on &&
	       !READ_ONCE(qp->backup.association->balances);
}

bool xroce_backup_admit(struct xroce_qp *qp, const struct xroce_packet *pkt, u64 now)
{
	struct xroce_backup *backup = &qp->backup;
	const struct xroce_header *hdr = &pkt->hdr;
	bool by_primary = xroce_came_by(&qp->primary, pkt->flow);
	bool by_reply = xroce_flows_opposite(&backup->reply, pkt->flow);
	int slot = by_primary ? backup->slot : backup->reply_slot;

	if (!by_primary && !by_reply)
		slot = xroce_association_find(backup->association, pkt->flow);
	if (slot < 0)
		return false;

	if (hdr->traits & XROCE_REQUEST) {
		if (!by_reply)
			xroce_flow_set_way_back(&backup->reply, pkt->flow);
		backup->reply_slot = slot;
		if (!by_primary && is_free_to_follow(qp))
			follow_peer(qp, slot);
	} else if (hdr->probe == XROCE_PROBE_ANSWER) {
		qp->apm.probe.on = false;
	} else if (hdr->probe) {
		if (!by_primary)
			follow_peer(qp, slot);
	} else if (by_primary) {
		xroce_monitor_heard(&backup->association->slots[slot].monitor, now);
	}
	return true;
}
