/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What one device offers. ib_query_device() reports these. */
#ifndef XROCE_OBJECT_LIMITS_H
#define XROCE_OBJECT_LIMITS_H

#include <linux/gfp.h>
#include <linux/sizes.h>
#include <uapi/rdma/xroce-netlink.h>

#define XROCE_MAX_OBJECTS	SZ_1M	/* of each kind */
#define XROCE_MAX_CQE		SZ_1M
#define XROCE_MAX_WR		SZ_32K
#define XROCE_MAX_SGE		32
#define XROCE_MAX_INLINE	512
#define XROCE_MAX_RD_ATOMIC	128
#define XROCE_MAX_MESSAGE	SZ_2G
#define XROCE_BLOCK_SIZES	GENMASK(31, 12)
#define XROCE_MAX_FAST_BLOCKS	SZ_1K	/* in one fast registration */
#define XROCE_MAX_GROUPS	SZ_8K
#define XROCE_MAX_MEMBERS	128	/* QPs in one multicast group */
#define XROCE_MAX_GIDS		256	/* a path names its GID in eight bits */

/* The most packets, and so work requests, that a QP leaves unacknowledged. */
#define XROCE_MAX_WINDOW	128

/* For memory whose size the caller chooses: it pays, and too much is an error, not a kill. */
#define XROCE_GFP_BULK		(GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

#endif
