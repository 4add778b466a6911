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
	mr->valid = !mr->window_type;
	/* At most one number in sixteen is taken, so this ends soon. */
	do {
		mr->key = get_random_u32_inclusive(XROCE_FIRST_NUMBER << 8, U32_MAX - 1);
		err = xroce_table_add_at(&mr->hca->mrs, mr, key_number(mr->key));
	} while (err == -EBUSY);
	return err;
}

int xroce_mr_revoke(struct xroce_mr *mr)
{
	if (atomic_cmpxchg(&mr->windows, 0, -1))
		return -EBUSY;
	xroce_table_remove(&mr->hca->mrs, key_number(READ_ONCE(mr->key)));

	write_lock_bh(&mr->lock);
	mr->valid = false;
	write_unlock_bh(&mr->lock);
	return 0;
}

struct xroce_mr *xroce_mr_find(const struct xroce_accessor *who, u32 key)
{
	struct xroce_mr *mr = xroce_table_find(&who->hca->mrs, key_number(key));

	return mr && mr->pd == who->pd ? mr : NULL;
}

static bool allows(const struct xroce_mr *mr, int rights, u64 iova, u64 length)
{
	/* A window has no local key. */
	if ((mr->access & rights) != rights || (mr->window_type && !(rights & XROCE_REMOTE_RIGHTS)))
		return false;
	return iova >= mr->iova && length <= mr->length && iova - mr->iova <= mr->length - length;
}

struct xroce_mr *xroce_mr_get(const struct xroce_accessor *who, u32 key, u64 iova, u64 length)
{
	struct xroce_mr *mr;

	guard(rcu)();
	mr = xroce_mr_find(who, key);
	if (!mr)
		return NULL;

	read_lock_bh(&mr->lock);
	if (!xroce_mr_serves(mr, who, key) || !allows(mr, who->rights, iova, length)) {
		read_unlock_bh(&mr->lock);
		return NULL;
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
