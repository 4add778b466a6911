// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/random.h>

#include "object/mr.h"

static u32 key_number(u32 key)
{
	return key >> 8;
}

int xroce_mr_publish(struct xroce_mr *mr)
{
	int err;

	rwlock_init(&mr->lock);
	mr->valid = !mr->mw_type && !mr->page_list;
	/* At most one number in sixteen is taken, so this loop ends soon. */
	do {
		mr->key = get_random_u32_inclusive(XROCE_FIRST_NUMBER << 8, U32_MAX - 1);
		err = xroce_table_add_at(&mr->hca->mrs, mr, key_number(mr->key));
	} while (err == -EBUSY);
	return xroce_hca_errno(mr->hca, err);
}

int xroce_mr_revoke(struct xroce_mr *mr)
{
	if (atomic_cmpxchg(&mr->bound_mws, 0, -1))
		return -EBUSY;
	xroce_table_remove(&mr->hca->mrs, key_number(READ_ONCE(mr->key)));

	write_lock_bh(&mr->lock);
	mr->valid = false;
	write_unlock_bh(&mr->lock);
	return 0;
}

int xroce_mr_exchange(struct xroce_mr *mr, struct xroce_mr *other)
{
	const struct ib_pd *pd = other->pd;
	bool busy;

	/* A bind holds the MR's lock for reading, so none can begin meanwhile. */
	write_lock_bh(&mr->lock);
	busy = atomic_read(&mr->bound_mws);
	if (!busy) {
		other->pd = mr->pd;
		WRITE_ONCE(mr->pd, pd);
		swap(mr->access, other->access);
		swap(mr->persistent, other->persistent);
	}
	if (!busy && other->memory) {
		swap(mr->memory, other->memory);
		swap(mr->start, other->start);
		swap(mr->iova, other->iova);
		swap(mr->length, other->length);
	}
	write_unlock_bh(&mr->lock);
	return busy ? -EBUSY : 0;
}

struct xroce_mr *xroce_mr_find(const struct xroce_accessor *who, u32 key)
{
	struct xroce_mr *mr = xroce_table_find(&who->hca->mrs, key_number(key));

	if (likely(mr && READ_ONCE(mr->pd) == who->pd))
		return mr;
	return ERR_PTR(mr && READ_ONCE(mr->key) == key ? -EXDEV : -ENOKEY);
}

static int check_rights(const struct xroce_mr *mr, const struct xroce_accessor *who)
{
	/* An MW has no lkey. */
	if (mr->mw_type && !(who->rights & XROCE_REMOTE_RIGHTS))
		return -EINVAL;
	if (unlikely(who->no_paging) && mr->memory->ops->fetch)
		return -EINVAL;
	return (mr->access & who->rights) == who->rights ? 0 : -EACCES;
}

static bool covers(const struct xroce_mr *mr, u64 iova, u64 length)
{
	return iova >= mr->iova && length <= mr->length && iova - mr->iova <= mr->length - length;
}

struct xroce_mr *xroce_mr_get(const struct xroce_accessor *who, u32 key, u64 iova, u64 length)
{
	struct xroce_mr *mr;
	int err;

	guard(rcu)();
	mr = xroce_mr_find(who, key);
	if (IS_ERR(mr))
		return mr;

	read_lock_bh(&mr->lock);
	err = xroce_mr_check_owner(mr, who, key) ?: check_rights(mr, who);
	if (err || !covers(mr, iova, length)) {
		read_unlock_bh(&mr->lock);
		return ERR_PTR(err ?: -ERANGE);
	}
	/* sparse cannot follow a lock that depends on the result. */
	__release(&mr->lock);
	return mr;
}

void xroce_mr_put(struct xroce_mr *mr)
{
	__acquire(&mr->lock);
	read_unlock_bh(&mr->lock);
}

int xroce_mr_check(const struct xroce_accessor *who, u32 key)
{
	struct xroce_mr *mr;
	int err;

	guard(rcu)();
	mr = xroce_mr_find(who, key);
	if (IS_ERR(mr))
		return PTR_ERR(mr);
	read_lock_bh(&mr->lock);
	err = xroce_mr_check_owner(mr, who, key) ?: check_rights(mr, who);
	read_unlock_bh(&mr->lock);
	return err;
}
