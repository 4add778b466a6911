// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "object/mw.h"

/* The part of an MR that an MW is bound to. The MR cannot be deregistered while it is held. */
struct mr_range {
	struct xroce_mr *mr;
	struct xroce_memory *memory;
	u64 start;
	bool persistent;
};

static int get_range(struct mr_range *range, struct xroce_accessor who,
		     const struct xroce_bind *bind)
{
	struct xroce_mr *mr;

	/* The MR must allow binds (IBA C10-73), and local writes if the MW is writable (C10-74). */
	who.rights = IB_ACCESS_MW_BIND;
	if (bind->access & (IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC))
		who.rights |= IB_ACCESS_LOCAL_WRITE;
	mr = xroce_mr_get(&who, bind->mr_key, bind->addr, bind->length);
	if (IS_ERR(mr))
		return PTR_ERR(mr);

	if (atomic_inc_unless_negative(&mr->bound_mws))
		*range = (struct mr_range){
			mr, mr->memory, xroce_mr_position(mr, bind->addr), mr->persistent,
		};
	xroce_mr_put(mr);
	return range->mr ? 0 : -ENOKEY;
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
static int check_bind(const struct xroce_mr *mw, const struct xroce_bind *bind)
{
	if (atomic_read(&mw->bound_mws) < 0)
		return -ENOKEY;
	if (mw->mw_type == IB_MW_TYPE_1)
		return bind->access & IB_ZERO_BASED ? -EINVAL : 0;
	if (mw->mw_type != IB_MW_TYPE_2)
		return -EINVAL;
	if (mw->valid)
		return -EBUSY;
	return bind->length ? 0 : -ERANGE;
}

int xroce_mw_bind(const struct xroce_accessor *who, const struct xroce_bind *bind)
{
	struct xroce_mr *mw;
	struct mr_range range = {};
	int err;

	guard(rcu)();
	mw = xroce_mr_find(who, bind->window_key);
	err = PTR_ERR_OR_ZERO(mw);
	if (!err && bind->length)
		err = get_range(&range, *who, bind);
	if (err)
		return err;

	write_lock_bh(&mw->lock);
	err = check_bind(mw, bind);
	if (!err) {
		unbind(mw);
		WRITE_ONCE(mw->key, (mw->key & ~XROCE_KEY_TAG) | bind->tag);
		mw->access = bind->access & XROCE_REMOTE_RIGHTS;
		mw->iova = bind->access & IB_ZERO_BASED ? 0 : bind->addr;
		mw->length = bind->length;
		mw->memory = range.memory;
		mw->start = range.start;
		mw->persistent = range.persistent;
		mw->parent = range.mr;
		mw->qpn = mw->mw_type == IB_MW_TYPE_2 ? who->qpn : 0;
		mw->valid = range.mr;
	} else {
		put_range(range.mr);
	}
	write_unlock_bh(&mw->lock);
	return err;
}

int xroce_invalidate(const struct xroce_accessor *who, u32 key)
{
	struct xroce_mr *mr;
	int err;

	guard(rcu)();
	mr = xroce_mr_find(who, key);
	if (IS_ERR(mr))
		return PTR_ERR(mr);
	if (mr->mw_type != IB_MW_TYPE_2 && !mr->page_list)
		return -EINVAL;

	write_lock_bh(&mr->lock);
	/* Kernel users also invalidate an FRWR MR that they have not yet registered. */
	err = mr->page_list && mr->key == key ? 0 : xroce_mr_check_owner(mr, who, key);
	if (!err)
		unbind(mr);
	write_unlock_bh(&mr->lock);
	return err;
}

void xroce_mw_revoke(struct xroce_mr *mw)
{
	xroce_mr_revoke(mw);
	write_lock_bh(&mw->lock);
	unbind(mw);
	write_unlock_bh(&mw->lock);
}
