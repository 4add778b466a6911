/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What people know an object by: its number in the core's dumps, and its label.
 * The core lets no driver walk its objects, so each device keeps a registry of them.
 */
#ifndef XROCE_OBJECT_RESTRACK_H
#define XROCE_OBJECT_RESTRACK_H

#include <linux/mutex.h>
#include <linux/xarray.h>
#include <rdma/ib_verbs.h>
#include <uapi/rdma/xroce-abi.h>
#include <uapi/rdma/xroce-netlink.h>

struct xroce_hca;

struct xroce_restrack {
	enum xroce_kind kind;
	u32 index;			/* in the registry, or 0 */
	struct rdma_restrack_entry *res;	/* NULL for an XRC domain, which the core ignores */
	struct xroce_label label;	/* only through the calls below */
};

struct xroce_registry {
	struct mutex lock;		/* while it is held, no object leaves */
	struct xarray entries;
	u32 next;
};

static inline void xroce_restrack_init(struct xroce_restrack *restrack, enum xroce_kind kind,
				       struct rdma_restrack_entry *res)
{
	*restrack = (struct xroce_restrack){ .kind = kind, .res = res };
}

/* For a complete object. A device that has failed takes only contexts, and returns -EIO. */
int xroce_restrack_add(struct xroce_hca *hca, struct xroce_restrack *restrack);
/* The first step of destruction. Also for an identity that was not registered. */
void xroce_restrack_del(struct xroce_hca *hca, struct xroce_restrack *restrack);

/*
 * The core gives an object its number and its owner after the driver has made it.
 * Returns true if it has them, and then keeps them until it is put. Under the registry's lock.
 */
bool xroce_restrack_get(struct ib_device *ibdev, const struct xroce_restrack *restrack);
void xroce_restrack_put(const struct xroce_restrack *restrack);
u32 xroce_restrack_id(const struct xroce_restrack *restrack);

/* Returns -EINVAL for what is not plain text. */
int xroce_label_set(struct xroce_restrack *restrack, const struct xroce_label *label);
/* Not with interrupts off. */
struct xroce_label xroce_label_get(const struct xroce_restrack *restrack);

#endif
