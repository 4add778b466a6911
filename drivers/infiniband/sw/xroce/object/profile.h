/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What one device offers. ib_query_device() reports its profile, and the verbs enforce it. */
#ifndef XROCE_OBJECT_PROFILE_H
#define XROCE_OBJECT_PROFILE_H

#include <linux/netlink.h>
#include <uapi/rdma/xroce-profile.h>

/* No device can offer more: a bitmap in each QP has this size. */
#define XROCE_RD_ATOMIC_CEILING	128

extern const struct xroce_profile xroce_default_profile;

struct xroce_setting {
	const char *name;
	size_t offset;
	enum xroce_setting_type type;
	u64 least;
	u64 most;
};

/* It ends with an entry that has no name. */
extern const struct xroce_setting xroce_settings[];

static inline u64 xroce_setting_of(const struct xroce_profile *profile,
				   const struct xroce_setting *setting)
{
	return *(const u64 *)((const void *)profile + setting->offset);
}

/* Returns 0, or -EINVAL with the cause in @extack. */
int xroce_profile_check(const struct xroce_profile *profile, struct netlink_ext_ack *extack);
/* Returns those of the wire's traits and of a QP's access rights that the device lacks. */
u32 xroce_missing_traits(const struct xroce_profile *profile);
int xroce_missing_rights(const struct xroce_profile *profile);

#endif
