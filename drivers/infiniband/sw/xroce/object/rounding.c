// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * An adapter's WQEs grow with their SGEs and inline data, and its queues have a most bytes. So it
 * may refuse fewer than max_qp_wr. The sizes here are those of rdma-core's providers: see
 * mlx5_calc_sq_size() and irdma_uk_calc_depth_shift_sq(), and their neighbours.
 */
#include <linux/sizes.h>

#include "object/rounding.h"

#define SGE_SIZE		16

#define MLX5_BLOCK		64
#define MLX5_INLINE_HEADER	4
#define MLX5_MAX_WQE		SZ_1K
#define MLX5_MAX_SQ		SZ_2M

/* irdma counts in quanta of 32 bytes, and keeps some of each queue for itself. */
#define IRDMA_MAX_QUANTA	SZ_32K
#define IRDMA_MIN_WQES		8
#define IRDMA_SQ_SPARE		258
#define IRDMA_RQ_SPARE		1

static u32 power_of_two(u32 n)
{
	return roundup_pow_of_two(n ?: 1);
}

/* A connected QP has room for the segments of a bind. A datagram has its address instead. */
static u32 mlx5_header(enum ib_qp_type type)
{
	return type == IB_QPT_UD ? 64 : type == IB_QPT_XRC_INI ? 208 : 192;
}

static bool round_mlx5_sq(enum ib_qp_type type, struct ib_qp_cap *cap)
{
	u32 room = max(cap->max_send_sge * SGE_SIZE, cap->max_inline_data + MLX5_INLINE_HEADER);
	u32 wqe = ALIGN(mlx5_header(type) + room, MLX5_BLOCK);
	u32 size = power_of_two(cap->max_send_wr * wqe);

	cap->max_send_wr = size / wqe;
	cap->max_inline_data = wqe - mlx5_header(type) - MLX5_INLINE_HEADER;
	return wqe <= MLX5_MAX_WQE && size <= MLX5_MAX_SQ;
}

static bool round_irdma(u32 *wr, u32 sge, u32 inline_data, u32 spare)
{
	u32 quanta = sge <= 1 && inline_data <= 8 ? 1 : sge < 4 && inline_data <= 39 ? 2 :
		     sge < 8 && inline_data <= 101 ? 4 : 8;
	u32 size = max(power_of_two(*wr * quanta + spare), IRDMA_MIN_WQES * quanta);

	*wr = (size - spare) / quanta;
	return size <= IRDMA_MAX_QUANTA;
}

int xroce_round_sq(const struct xroce_profile *profile, enum ib_qp_type type,
		   struct ib_qp_cap *cap)
{
	struct ib_qp_cap new = *cap;
	bool fits = true;

	if (cap->max_send_wr > profile->max_qp_wr || cap->max_send_sge > profile->max_sge ||
	    cap->max_inline_data > profile->max_inline_data)
		return -EINVAL;

	new.max_send_wr = cap->max_send_wr ?: 1;
	new.max_send_sge = cap->max_send_sge ?: 1;
	switch (profile->rounding) {
	case XROCE_ROUND_POWER_OF_TWO:
		new.max_send_wr = power_of_two(new.max_send_wr);
		new.max_inline_data = ALIGN(max(new.max_send_sge * SGE_SIZE, new.max_inline_data),
					    64);
		break;
	case XROCE_ROUND_MLX5:
		fits = round_mlx5_sq(type, &new);
		break;
	case XROCE_ROUND_IRDMA:
		fits = round_irdma(&new.max_send_wr, new.max_send_sge, new.max_inline_data,
				   IRDMA_SQ_SPARE);
		break;
	}
	if (!fits)
		return -EINVAL;
	cap->max_send_wr = min_t(u32, new.max_send_wr, profile->max_qp_wr);
	cap->max_send_sge = new.max_send_sge;
	cap->max_inline_data = min_t(u32, new.max_inline_data, profile->max_inline_data);
	return 0;
}

int xroce_round_rq(const struct xroce_profile *profile, struct ib_qp_cap *cap)
{
	u32 wr = cap->max_recv_wr ?: 1, sge = cap->max_recv_sge ?: 1;

	if (wr > profile->max_qp_wr || sge > profile->max_sge)
		return -EINVAL;

	switch (profile->rounding) {
	case XROCE_ROUND_MLX5:
		sge = power_of_two(sge);
		fallthrough;
	case XROCE_ROUND_POWER_OF_TWO:
		wr = power_of_two(wr);
		break;
	case XROCE_ROUND_IRDMA:
		if (!round_irdma(&wr, sge, 0, IRDMA_RQ_SPARE))
			return -EINVAL;
		break;
	}
	cap->max_recv_wr = min_t(u32, wr, profile->max_qp_wr);
	cap->max_recv_sge = min_t(u32, sge, profile->max_sge);
	return 0;
}

/* mlx5 keeps one entry of a CQ or an SRQ free. */
static int round_shared(const struct xroce_profile *profile, u32 *count, u32 most)
{
	if (!*count || *count > most)
		return -EINVAL;
	if (profile->rounding == XROCE_ROUND_POWER_OF_TWO)
		*count = min(power_of_two(*count), most);
	else if (profile->rounding == XROCE_ROUND_MLX5)
		*count = min(power_of_two(*count + 1) - 1, most);
	return 0;
}

int xroce_round_srq(const struct xroce_profile *profile, struct ib_srq_attr *attr)
{
	if (attr->max_sge > profile->max_srq_sge ||
	    round_shared(profile, &attr->max_wr, profile->max_srq_wr))
		return -EINVAL;
	attr->max_sge = attr->max_sge ?: 1;
	return 0;
}

int xroce_round_cq(const struct xroce_profile *profile, u32 *cqe)
{
	return round_shared(profile, cqe, profile->max_cqe);
}
