// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/bits.h>
#include <linux/sizes.h>

#include "object/limits.h"

const struct xroce_limits xroce_default_limits = {
	.max_pd			= SZ_1M,
	.max_cq			= SZ_1M,
	.max_qp			= SZ_1M,
	.max_srq		= SZ_1M,
	.max_mr			= SZ_1M,
	.max_ah			= SZ_1M,
	.max_cqe		= SZ_1M,
	.max_wr			= SZ_32K,
	.max_sge		= 32,
	.max_inline_data	= 512,
	.max_rd_atomic		= XROCE_RD_ATOMIC_CEILING,
	.max_msg_sz		= SZ_2G,
	.page_size_cap		= GENMASK_ULL(31, 12),
	.max_frwr_pages		= SZ_1K,
	.max_mcast_grp		= SZ_8K,
	.max_mcast_qp_attach	= 128,
	/* An address vector has eight bits for the index of its GID. */
	.gid_tbl_len		= 256,
};
