// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/ctype.h>

#include "object/hca.h"
#include "wire/header.h"

static DEFINE_SPINLOCK(labels_lock);

int xroce_register(struct xroce_hca *hca, struct xroce_identity *identity)
{
	struct xroce_registry *registry = &hca->registry;

	if (READ_ONCE(hca->failed) && identity->kind != XROCE_RES_CONTEXT)
		return -EIO;
	return min(xa_alloc_cyclic(&registry->identities, &identity->index, identity, xa_limit_31b,
				   &registry->next, GFP_KERNEL), 0);
}

void xroce_unregister(struct xroce_hca *hca, struct xroce_identity *identity)
{
	guard(mutex)(&hca->registry.lock);
	xa_cmpxchg(&hca->registry.identities, identity->index, identity, NULL, 0);
	identity->index = 0;
}

bool xroce_identity_get(struct ib_device *ibdev, const struct xroce_identity *identity)
{
	struct rdma_restrack_entry *res = identity->res, *found;

	if (!res)
		return true;
	/* Until the core has set these, they lead to another object or to none. */
	found = rdma_restrack_get_byid(ibdev, data_race(res->type), data_race(res->id));
	if (found != res && !IS_ERR(found))
		rdma_restrack_put(found);
	return found == res;
}

void xroce_identity_put(const struct xroce_identity *identity)
{
	if (identity->res)
		rdma_restrack_put(identity->res);
}

u32 xroce_identity_number(const struct xroce_identity *identity)
{
	if (!identity->res)
		return identity->index;
	/* The core tells the QP1s apart by a port number in the top byte. */
	return identity->res->id & (identity->kind == XROCE_RES_QP ? XROCE_24_BITS : U32_MAX);
}

int xroce_label_set(struct xroce_identity *identity, const struct xroce_label *label)
{
	size_t i, len = strnlen(label->text, sizeof(label->text));
	const char *text = label->text;

	if (len == sizeof(label->text) || memchr_inv(text + len, 0, sizeof(label->text) - len))
		return -EINVAL;
	/* Other tools print it as it is, to terminals and into JSON. */
	for (i = 0; i < len; i++)
		if (!isascii(text[i]) || !isprint(text[i]) || strchr("\"'`", text[i]))
			return -EINVAL;

	spin_lock_bh(&labels_lock);
	identity->label = *label;
	spin_unlock_bh(&labels_lock);
	return 0;
}

struct xroce_label xroce_label_get(const struct xroce_identity *identity)
{
	struct xroce_label label;

	spin_lock_bh(&labels_lock);
	label = identity->label;
	spin_unlock_bh(&labels_lock);
	return label;
}
