/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What people know an object by: its number in the core's dumps, and its label.
 * The core lets no driver walk its objects, so each device keeps a registry of them.
 */
#ifndef XROCE_OBJECT_IDENTITY_H
#define XROCE_OBJECT_IDENTITY_H

#include <linux/mutex.h>
#include <linux/xarray.h>
#include <rdma/ib_verbs.h>
#include <uapi/rdma/xroce-abi.h>
#include <uapi/rdma/xroce-netlink.h>

struct xroce_hca;

struct xroce_identity {
	enum xroce_kind kind;
	u32 index;			/* in the registry, or 0 */
	struct rdma_restrack_entry *res;	/* NULL for an XRC domain, which the core ignores */
	struct xroce_label label;	/* only through the calls below */
};

struct xroce_registry {
	struct mutex lock;		/* while it is held, no object leaves */
	struct xarray identities;
	u32 next;
};

static inline void xroce_identity_init(struct xroce_identity *identity, enum xroce_kind kind,
				       struct rdma_restrack_entry *res)
{
	*identity = (struct xroce_identity){ .kind = kind, .res = res };
}

/* For a complete object. A device that has failed takes only contexts, and returns -EIO. */
int xroce_register(struct xroce_hca *hca, struct xroce_identity *identity);
/* The first step of destruction. Also for an identity that was not registered. */
void xroce_unregister(struct xroce_hca *hca, struct xroce_identity *identity);

/*
 * The core gives an object its number and its owner after the driver has made it.
 * Returns true if it has them, and then keeps them until it is put. Under the registry's lock.
 */
bool xroce_identity_get(struct ib_device *ibdev, const struct xroce_identity *identity);
void xroce_identity_put(const struct xroce_identity *identity);
u32 xroce_identity_number(const struct xroce_identity *identity);

/* Returns -EINVAL for what is not plain text. */
int xroce_label_set(struct xroce_identity *identity, const struct xroce_label *label);
/* Not with interrupts off. */
struct xroce_label xroce_label_get(const struct xroce_identity *identity);

#endif
