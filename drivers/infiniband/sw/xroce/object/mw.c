// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "object/mw.h"

/* The part of an MR that an MW is bound to. The MR cannot be deregistered while it is held. */
struct mr_range {
	struct xroce_mr *mr;
	struct xroce_layout layout;
	bool persistent;
};

static bool get_range(struct mr_range *range, struct xroce_accessor who,
		      const struct xroce_bind *bind)
{
	struct xroce_mr *mr;

	/* The MR must allow binds (IBA C10-73), and local writes if the MW is writable (C10-74). */
	who.rights = IB_ACCESS_MW_BIND;
	if (bind->access & (IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC))
		who.rights |= IB_ACCESS_LOCAL_WRITE;
	mr = xroce_mr_get(&who, bind->mr_key, bind->addr, bind->length);
	if (!mr)
		return false;

	if (atomic_inc_unless_negative(&mr->bound_mws))
		*range = (struct mr_range){ mr, xroce_mr_layout_at(mr,
								      bind->addr), mr->persistent };
	xroce_mr_put(mr);
	return range->mr;
}

static void put_range(struct xroce_mr *mr)
{
	if (mr)
		atomic_dec(&mr->bound_mws);
}

static void unbind(struct xroce_mr *mw)
{
	lockdep_assert_held_write(&mw->lock);
	mw->valid = false;
	put_range(mw->parent);
	mw->parent = NULL;
}

/*
 * An MW of type 1 may be bound again at any time, or to no bytes to unbind it, but is never
 * zero-based (IBA o10-36.2.2). One of type 2 must be invalidated first (o10-37.2.30), and needs
 * some bytes (o10-37.2.40).
 */
static bool may_bind(const struct xroce_mr *mw, const struct xroce_bind *bind)
{
	if (atomic_read(&mw->bound_mws) < 0)
		return false;
	if (mw->mw_type == IB_MW_TYPE_1)
		return !(bind->access & IB_ZERO_BASED);
	return mw->mw_type == IB_MW_TYPE_2 && !mw->valid && bind->length;
}

int xroce_mw_bind(const struct xroce_accessor *who, const struct xroce_bind *bind)
{
	struct xroce_mr *mw;
	struct mr_range range = {};
	bool allowed;

	guard(rcu)();
	mw = xroce_mr_find(who, bind->window_key);
	if (!mw || (bind->length && !get_range(&range, *who, bind)))
		return -EACCES;

	write_lock_bh(&mw->lock);
	allowed = may_bind(mw, bind);
	if (allowed) {
		unbind(mw);
		WRITE_ONCE(mw->key, (mw->key & ~XROCE_KEY_TAG) | bind->tag);
		mw->access = bind->access & XROCE_REMOTE_RIGHTS;
		mw->iova = bind->access & IB_ZERO_BASED ? 0 : bind->addr;
		mw->length = bind->length;
		mw->layout = range.layout;
		mw->persistent = range.persistent;
		mw->parent = range.mr;
		mw->qpn = mw->mw_type == IB_MW_TYPE_2 ? who->qpn : 0;
		mw->valid = range.mr;
	} else {
		put_range(range.mr);
	}
	write_unlock_bh(&mw->lock);
	return allowed ? 0 : -EACCES;
}

int xroce_invalidate(const struct xroce_accessor *who, u32 key)
{
	struct xroce_mr *mr;
	bool allowed;

	guard(rcu)();
	mr = xroce_mr_find(who, key);
	if (!mr || (mr->mw_type != IB_MW_TYPE_2 && !mr->page_list))
		return -EACCES;

	write_lock_bh(&mr->lock);
	/* Kernel users also invalidate an FRWR MR that they have not yet registered. */
	allowed = mr->page_list ? mr->key == key : xroce_mr_serves(mr, who, key);
	if (allowed)
		unbind(mr);
	write_unlock_bh(&mr->lock);
	return allowed ? 0 : -EACCES;
}

void xroce_mw_revoke(struct xroce_mr *mw)
{
	xroce_mr_revoke(mw);
	write_lock_bh(&mw->lock);
	unbind(mw);
	write_unlock_bh(&mw->lock);
}
