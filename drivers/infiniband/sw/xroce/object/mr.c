// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/random.h>

#include "object/mr.h"

/* The low byte of a key is not part of its number, as the verbs define it. */
static u32 key_number(u32 key)
{
	return key >> 8;
}

int xroce_mr_publish(struct xroce_mr *mr)
{
	int err;

	refcount_set(&mr->users, 1);
	init_completion(&mr->unused);
	/* At most one number in sixteen is taken, so this ends soon. */
	do {
		mr->key = get_random_u32_inclusive(XROCE_FIRST_NUMBER << 8, U32_MAX - 1);
		err = xroce_table_add_at(&mr->hca->mrs, mr, key_number(mr->key));
	} while (err == -EBUSY);
	return err;
}

void xroce_mr_revoke(struct xroce_mr *mr)
{
	xroce_table_remove(&mr->hca->mrs, key_number(mr->key));
	xroce_mr_put(mr);
	wait_for_completion(&mr->unused);
}

struct xroce_mr *xroce_mr_get(struct xroce_hca *hca, const struct ib_pd *pd, u32 key,
			      u64 iova, u32 length, int rights)
{
	struct xroce_mr *mr;

	guard(rcu)();
	mr = xroce_table_find(&hca->mrs, key_number(key));
	if (!mr || mr->key != key || mr->pd != pd || (mr->access & rights) != rights)
		return NULL;
	if (iova < mr->iova || length > mr->length || iova - mr->iova > mr->length - length)
		return NULL;
	return refcount_inc_not_zero(&mr->users) ? mr : NULL;
}

void xroce_mr_put(struct xroce_mr *mr)
{
	if (refcount_dec_and_test(&mr->users))
		complete(&mr->unused);
}
