/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * How much a queue is granted: at least what was asked for, and at most the profile's limit.
 * Each function replaces the sizes by those, or returns -EINVAL and leaves them alone.
 */
#ifndef XROCE_OBJECT_ROUNDING_H
#define XROCE_OBJECT_ROUNDING_H

#include <rdma/ib_verbs.h>

#include "object/profile.h"

int xroce_round_sq(const struct xroce_profile *profile, enum ib_qp_type type,
		   struct ib_qp_cap *cap);
int xroce_round_rq(const struct xroce_profile *profile, struct ib_qp_cap *cap);
int xroce_round_srq(const struct xroce_profile *profile, struct ib_srq_attr *attr);
int xroce_round_cq(const struct xroce_profile *profile, u32 *cqe);

#endif
