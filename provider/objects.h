/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The objects that more than one file of the provider handles, and each file's verbs. */
#ifndef XROCE_PROVIDER_OBJECTS_H
#define XROCE_PROVIDER_OBJECTS_H

#include "ring.h"

/* Each starts with what the program sees, so a cast leads from that to the whole. */

struct xroce_xrcd {
	struct ibv_xrcd ibv;
	uint32_t handle;
};

struct xroce_ah {
	struct ibv_ah ibv;
	uint32_t number;
};

struct xroce_srq {
	struct ibv_srq ibv;
	struct xroce_ring ring;
	uint32_t max_sge;
	uint32_t number;	/* 0 unless XRC */
};

struct xroce_qp {
	struct verbs_qp verbs;
	struct xroce_ring sq;
	struct xroce_ring rq;
	struct ibv_qp_cap cap;
	bool has_listener;
	uint32_t listener;	/* the CQ handle through which an XRC target's events come */
};

extern const struct verbs_context_ops xroce_query_ops;
extern const struct verbs_context_ops xroce_domain_ops;
extern const struct verbs_context_ops xroce_cq_ops;
extern const struct verbs_context_ops xroce_srq_ops;
extern const struct verbs_context_ops xroce_qp_ops;
extern const struct verbs_context_ops xroce_attr_ops;
extern const struct verbs_context_ops xroce_post_ops;

#endif
