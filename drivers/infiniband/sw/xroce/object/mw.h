/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Binds memory windows (MWs), and invalidates the keys of MWs and of FRWR MRs. */
#ifndef XROCE_OBJECT_MW_H
#define XROCE_OBJECT_MW_H

#include <uapi/rdma/xroce-abi.h>

#include "object/mr.h"

/* Both return 0, or an error as in object/mr.h, and then have changed nothing. */
int xroce_mw_bind(const struct xroce_accessor *who, const struct xroce_bind *bind);
int xroce_invalidate(const struct xroce_accessor *who, u32 key);

/* Revokes and unbinds an MW. Unlike xroce_mr_revoke(), this cannot fail. */
void xroce_mw_revoke(struct xroce_mr *mw);

#endif
