/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR Linux-OpenIB) */
/* A profile says what one device offers. docs/profiles.md describes each setting. */
#ifndef UAPI_RDMA_XROCE_PROFILE_H
#define UAPI_RDMA_XROCE_PROFILE_H

#include <linux/types.h>

/* The driver's release, which a device gives as its firmware's. */
#define XROCE_RELEASE_MAJOR	0
#define XROCE_RELEASE_MINOR	1
#define XROCE_RELEASE_PATCH	0

enum xroce_setting_type {
	XROCE_SETTING_LIMIT,
	XROCE_SETTING_MASK,	/* has all bits of its least value, and only bits of its most */
	XROCE_SETTING_ATOMIC,	/* enum ib_atomic_cap */
	XROCE_SETTING_ROUNDING,	/* enum xroce_rounding */
	XROCE_SETTING_SPEED,	/* in Mbit/s, or 0 for that of the port's interface */
	XROCE_SETTING_ERRNO,
	XROCE_SETTING_FEATURE,	/* 0 if the device has it, or else the errno for its use */
};

/* Whose rules say how much a queue is granted. */
enum xroce_rounding {
	XROCE_ROUND_POWER_OF_TWO,
	XROCE_ROUND_EXACT,
	XROCE_ROUND_MLX5,
	XROCE_ROUND_IRDMA,
};

#define XROCE_MAX_ERRNO	255
#define XROCE_MAX_SPEED	800000

/*
 * Calls F(name, type, least, default, most) for each setting. The list grows only at its end.
 * The RDMA core's own CQ needs the least max_cqe.
 */
#define XROCE_SETTINGS(F)								\
	F(max_mr_size,		LIMIT,	  4096,	~0ULL,		~0ULL)			\
	F(page_size_cap,	MASK,	  4096,	0xfffff000,	0xfffff000)		\
	F(max_qp,		LIMIT,	  1,	1 << 20,	1 << 20)		\
	F(max_qp_wr,		LIMIT,	  1,	1 << 15,	1 << 16)		\
	F(max_sge,		LIMIT,	  1,	32,		32)			\
	F(max_sge_rd,		LIMIT,	  1,	32,		32)			\
	F(max_inline_data,	LIMIT,	  0,	512,		1024)			\
	F(max_cq,		LIMIT,	  1,	1 << 20,	1 << 20)		\
	F(max_cqe,		LIMIT,	  1024,	1 << 20,	1 << 22)		\
	F(max_mr,		LIMIT,	  1,	1 << 20,	1 << 20)		\
	F(max_mw,		LIMIT,	  0,	1 << 20,	1 << 20)		\
	F(max_pd,		LIMIT,	  1,	1 << 20,	1 << 20)		\
	F(max_ah,		LIMIT,	  1,	1 << 20,	1 << 20)		\
	F(max_qp_rd_atom,	LIMIT,	  1,	128,		128)			\
	F(max_qp_init_rd_atom,	LIMIT,	  1,	128,		128)			\
	F(atomic_cap,		ATOMIC,	  0,	2,		2)			\
	F(max_mcast_grp,	LIMIT,	  0,	8192,		8192)			\
	F(max_mcast_qp_attach,	LIMIT,	  0,	128,		256)			\
	F(max_srq,		LIMIT,	  0,	1 << 20,	1 << 20)		\
	F(max_srq_wr,		LIMIT,	  1,	1 << 15,	1 << 16)		\
	F(max_srq_sge,		LIMIT,	  1,	32,		32)			\
	F(max_fast_reg_page_list_len, LIMIT, 1,	1024,		1024)			\
	F(max_msg_sz,		LIMIT,	  4096,	1U << 31,	1U << 31)		\
	F(gid_tbl_len,		LIMIT,	  4,	256,		256)			\
	F(speed,		SPEED,	  0,	0,		XROCE_MAX_SPEED)	\
	F(rounding,		ROUNDING, 0,	0,		XROCE_ROUND_IRDMA)	\
	F(errno_exhausted,	ERRNO,	  1,	ENOMEM,		XROCE_MAX_ERRNO)	\
	F(errno_long_send,	ERRNO,	  1,	EINVAL,		XROCE_MAX_ERRNO)	\
	F(uc,			FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(xrc,			FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(alt_path,		FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(create_qp_ex,		FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(create_cq_ex,		FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(resize_cq,		FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(resize_srq,		FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(rereg_mr,		FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(atomic_write,		FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(flush,		FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(timestamps,		FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(data_in_order,	FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(odp,			FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(implicit_odp,		FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(unreliable_odp,	FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(dmabuf,		FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(max_dm_size,		LIMIT,	  0,	1 << 22,	1 << 26)		\
	F(null_mr,		FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(parent_domain,	FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(import,		FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(cq_moderation,	FEATURE,  0,	0,		XROCE_MAX_ERRNO)	\
	F(rate_limit,		FEATURE,  0,	0,		XROCE_MAX_ERRNO)

#define XROCE_SETTING_FIELD(name, ...)	__aligned_u64 name;

struct xroce_profile {
	char name[32];	/* letters, digits or _-.+ signs, and then zeros: at least one */

	XROCE_SETTINGS(XROCE_SETTING_FIELD)
};

#endif
