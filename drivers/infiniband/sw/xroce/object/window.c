// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "object/window.h"

/* Bytes of a region, which cannot be deregistered until they are given back. */
struct loan {
	struct xroce_mr *mr;
	struct xroce_layout layout;
	bool persistent;
};

static bool borrow(struct loan *loan, struct xroce_accessor who, const struct xroce_bind *bind)
{
	struct xroce_mr *mr;

	who.rights = IB_ACCESS_MW_BIND;
	if (bind->access & (IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC))
		who.rights |= IB_ACCESS_LOCAL_WRITE;
	mr = xroce_mr_get(&who, bind->mr_key, bind->addr, bind->length);
	if (!mr)
		return false;

	if (atomic_inc_unless_negative(&mr->windows))
		*loan = (struct loan){ mr, xroce_mr_layout_at(mr, bind->addr), mr->persistent };
	xroce_mr_put(mr);
	return loan->mr;
}

static void give_back(struct xroce_mr *mr)
{
	if (mr)
		atomic_dec(&mr->windows);
}

static void unbind(struct xroce_mr *window)
{
	lockdep_assert_held_write(&window->lock);
	window->valid = false;
	give_back(window->parent);
	window->parent = NULL;
}

/* Type 1 is bound again at will, and to no bytes to end it. Type 2 is invalidated first. */
static bool may_bind(const struct xroce_mr *window, const struct xroce_bind *bind)
{
	if (atomic_read(&window->windows) < 0)
		return false;
	if (window->window_type == IB_MW_TYPE_1)
		return !(bind->access & IB_ZERO_BASED);
	return window->window_type == IB_MW_TYPE_2 && !window->valid && bind->length;
}

int xroce_window_bind(const struct xroce_accessor *who, const struct xroce_bind *bind)
{
	struct xroce_mr *window;
	struct loan loan = {};
	bool allowed;

	guard(rcu)();
	window = xroce_mr_find(who, bind->window_key);
	if (!window || (bind->length && !borrow(&loan, *who, bind)))
		return -EACCES;

	write_lock_bh(&window->lock);
	allowed = may_bind(window, bind);
	if (allowed) {
		unbind(window);
		WRITE_ONCE(window->key, (window->key & ~XROCE_KEY_TAG) | bind->tag);
		window->access = bind->access & XROCE_REMOTE_RIGHTS;
		window->iova = bind->access & IB_ZERO_BASED ? 0 : bind->addr;
		window->length = bind->length;
		window->layout = loan.layout;
		window->persistent = loan.persistent;
		window->parent = loan.mr;
		window->qpn = window->window_type == IB_MW_TYPE_2 ? who->qpn : 0;
		window->valid = loan.mr;
	} else {
		give_back(loan.mr);
	}
	write_unlock_bh(&window->lock);
	return allowed ? 0 : -EACCES;
}

int xroce_invalidate(const struct xroce_accessor *who, u32 key)
{
	struct xroce_mr *mr;
	bool allowed;

	guard(rcu)();
	mr = xroce_mr_find(who, key);
	if (!mr || (mr->window_type != IB_MW_TYPE_2 && !mr->page_list))
		return -EACCES;

	write_lock_bh(&mr->lock);
	/* The kernel's users also invalidate a region that they have not yet registered. */
	allowed = mr->page_list ? mr->key == key : xroce_mr_serves(mr, who, key);
	if (allowed)
		unbind(mr);
	write_unlock_bh(&mr->lock);
	return allowed ? 0 : -EACCES;
}

void xroce_window_revoke(struct xroce_mr *window)
{
	xroce_mr_revoke(window);
	write_lock_bh(&window->lock);
	unbind(window);
	write_unlock_bh(&window->lock);
}
