/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What one device offers. ib_query_device() reports these limits, and the verbs enforce them. */
#ifndef XROCE_OBJECT_LIMITS_H
#define XROCE_OBJECT_LIMITS_H

#include <linux/gfp.h>
#include <linux/types.h>

/* No device can offer more: a bitmap in each QP has this size. */
#define XROCE_RD_ATOMIC_CEILING	128

struct xroce_limits {
	u32 max_pd;
	u32 max_cq;
	u32 max_qp;		/* with the QP1 of each port */
	u32 max_srq;
	u32 max_mr;		/* MRs and MWs together */
	u32 max_ah;
	u32 max_cqe;
	u32 max_wr;		/* WQEs in an SQ, an RQ or an SRQ */
	u32 max_sge;
	u32 max_inline_data;
	u32 max_rd_atomic;	/* for one QP, as requester and as responder */
	u32 max_msg_sz;
	u64 page_size_cap;
	u32 max_frwr_pages;
	u32 max_mcast_grp;
	u32 max_mcast_qp_attach;
	u32 gid_tbl_len;
};

extern const struct xroce_limits xroce_default_limits;

/* Memory whose size a process chooses is charged to it, and fails without the OOM killer. */
#define XROCE_GFP_BULK		(GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

#endif
