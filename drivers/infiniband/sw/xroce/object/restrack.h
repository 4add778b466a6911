/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * An object's restrack ID, which is its number in the RDMA core's dumps, and its label. The core
 * lets no driver walk its objects, so each device keeps a registry of them.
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
	u32 index;				/* its index in the registry, or 0 */
	struct rdma_restrack_entry *res;	/* NULL for an XRC domain, which the core omits */
	struct xroce_label label;		/* use xroce_label_set() and xroce_label_get() */
};

struct xroce_registry {
	struct mutex lock;	/* while it is held, no object is removed */
	struct xarray entries;
	u32 next;
};

static inline void xroce_restrack_init(struct xroce_restrack *restrack, enum xroce_kind kind,
				       struct rdma_restrack_entry *res)
{
	*restrack = (struct xroce_restrack){ .kind = kind, .res = res };
}

/* Adds a complete object to the registry. A failed device returns -EIO for all but contexts. */
int xroce_restrack_add(struct xroce_hca *hca, struct xroce_restrack *restrack);
/* This is the first step in destroying an object. It is safe for one that was never added. */
void xroce_restrack_del(struct xroce_hca *hca, struct xroce_restrack *restrack);

/*
 * The core gives an object its ID and its owner only after the driver has made it. This returns
 * true if the object has them, and then holds them until xroce_restrack_put(). Needs the registry's
 * lock.
 */
bool xroce_restrack_get(struct ib_device *ibdev, const struct xroce_restrack *restrack);
void xroce_restrack_put(const struct xroce_restrack *restrack);
u32 xroce_restrack_id(const struct xroce_restrack *restrack);

/* A label is printable ASCII without quotes. Setting any other returns -EINVAL. */
bool xroce_label_is_valid(const struct xroce_label *label);
int xroce_label_set(struct xroce_restrack *restrack, const struct xroce_label *label);
struct xroce_label xroce_label_get(const struct xroce_restrack *restrack);

#endif
