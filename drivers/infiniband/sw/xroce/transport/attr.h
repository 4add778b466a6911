/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A QP's attributes, as ib_modify_qp() and ib_query_qp() see them. */
#ifndef XROCE_TRANSPORT_ATTR_H
#define XROCE_TRANSPORT_ATTR_H

#include "transport/qp.h"

/*
 * Checks everything, and only then changes anything. The flows are those of
 * @attr's two address vectors, and are read only if @mask names them. Before
 * max_dest_rd_atomic is set, xroce_resp_res_grow() must have made room for it.
 */
int xroce_qp_modify(struct xroce_qp *qp, const struct ib_qp_attr *attr, int mask,
		    const struct xroce_flow *primary, const struct xroce_flow *alternate);

/* Fills in every field of @attr. */
void xroce_qp_query(const struct xroce_qp *qp, struct ib_qp_attr *attr);

#endif
