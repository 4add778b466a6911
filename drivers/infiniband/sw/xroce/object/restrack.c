// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/ctype.h>

#include "object/hca.h"
#include "wire/header.h"

static DEFINE_SPINLOCK(labels_lock);

int xroce_restrack_add(struct xroce_hca *hca, struct xroce_restrack *restrack)
{
	struct xroce_registry *registry = &hca->registry;

	if (READ_ONCE(hca->failed) && restrack->kind != XROCE_RES_CONTEXT)
		return -EIO;
	return min(xa_alloc_cyclic(&registry->entries, &restrack->index, restrack, xa_limit_31b,
				   &registry->next, GFP_KERNEL), 0);
}

void xroce_restrack_del(struct xroce_hca *hca, struct xroce_restrack *restrack)
{
	guard(mutex)(&hca->registry.lock);
	xa_cmpxchg(&hca->registry.entries, restrack->index, restrack, NULL, 0);
	restrack->index = 0;
}

bool xroce_restrack_get(struct ib_device *ibdev, const struct xroce_restrack *restrack)
{
	struct rdma_restrack_entry *res = restrack->res, *found;

	if (!res)
		return true;
	/* Until the core has set the type and the ID, they lead to another object or to none. */
	found = rdma_restrack_get_byid(ibdev, data_race(res->type), data_race(res->id));
	if (found != res && !IS_ERR(found))
		rdma_restrack_put(found);
	return found == res;
}

void xroce_restrack_put(const struct xroce_restrack *restrack)
{
	if (restrack->res)
		rdma_restrack_put(restrack->res);
}

u32 xroce_restrack_id(const struct xroce_restrack *restrack)
{
	if (!restrack->res)
		return restrack->index;
	/* The core tells the QP1s apart by a port number in the top byte. */
	return restrack->res->id & (restrack->kind == XROCE_RES_QP ? XROCE_24_BITS : U32_MAX);
}

bool xroce_label_is_valid(const struct xroce_label *label)
{
	size_t i, len = strnlen(label->text, sizeof(label->text));
	const char *text = label->text;

	if (len == sizeof(label->text) || memchr_inv(text + len, 0, sizeof(label->text) - len))
		return false;
	/* Other tools print a label unescaped, to terminals and into JSON. */
	for (i = 0; i < len; i++)
		if (!isascii(text[i]) || !isprint(text[i]) || strchr("\"'`", text[i]))
			return false;
	return true;
}

int xroce_label_set(struct xroce_restrack *restrack, const struct xroce_label *label)
{
	unsigned long flags;

	if (!xroce_label_is_valid(label))
		return -EINVAL;

	spin_lock_irqsave(&labels_lock, flags);
	restrack->label = *label;
	spin_unlock_irqrestore(&labels_lock, flags);
	return 0;
}

struct xroce_label xroce_label_get(const struct xroce_restrack *restrack)
{
	struct xroce_label label;
	unsigned long flags;

	spin_lock_irqsave(&labels_lock, flags);
	label = restrack->label;
	spin_unlock_irqrestore(&labels_lock, flags);
	return label;
}
