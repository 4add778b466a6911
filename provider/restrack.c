// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The calls of xrocedv.h that lead from a dump back to the program: restrack IDs and labels. */
#include <string.h>

#include "objects.h"
#include "xrocedv.h"

_Static_assert(sizeof(struct xroce_label) == XROCEDV_MAX_LABEL + 1, "a label's size");

static int get_number(struct ibv_context *context, const uint32_t *handle, uint32_t *number)
{
	if (!xrocedv_is_supported(context->device))
		return EOPNOTSUPP;
	return number ? xroce_identify(context, handle, number, NULL) : EINVAL;
}

int xrocedv_get_ctxn(struct ibv_context *context, uint32_t *ctxn)
{
	return context ? get_number(context, NULL, ctxn) : EINVAL;
}

int xrocedv_get_pdn(struct ibv_pd *pd, uint32_t *pdn)
{
	return pd ? get_number(pd->context, &pd->handle, pdn) : EINVAL;
}

int xrocedv_get_cqn(struct ibv_cq *cq, uint32_t *cqn)
{
	return cq ? get_number(cq->context, &cq->handle, cqn) : EINVAL;
}

int xrocedv_get_mrn(struct ibv_mr *mr, uint32_t *mrn)
{
	return mr ? get_number(mr->context, &mr->handle, mrn) : EINVAL;
}

int xrocedv_get_srqn(struct ibv_srq *srq, uint32_t *srqn)
{
	return srq ? get_number(srq->context, &srq->handle, srqn) : EINVAL;
}

int xrocedv_get_xrcdn(struct ibv_xrcd *xrcd, uint32_t *xrcdn)
{
	if (!xrcd)
		return EINVAL;
	return get_number(xrcd->context, &((struct xroce_xrcd *)xrcd)->handle, xrcdn);
}

static int set_label(struct ibv_context *context, uint32_t handle, const char *text)
{
	size_t len = text ? strlen(text) : 0;
	struct xroce_label label = {};

	if (!xrocedv_is_supported(context->device))
		return EOPNOTSUPP;
	if (len > XROCEDV_MAX_LABEL)
		return ENAMETOOLONG;
	if (len)
		memcpy(label.text, text, len);
	return xroce_label(context, handle, &label);
}

int xrocedv_set_pd_label(struct ibv_pd *pd, const char *label)
{
	return pd ? set_label(pd->context, pd->handle, label) : EINVAL;
}

int xrocedv_set_qp_label(struct ibv_qp *qp, const char *label)
{
	return qp ? set_label(qp->context, qp->handle, label) : EINVAL;
}

int xrocedv_set_cq_label(struct ibv_cq *cq, const char *label)
{
	return cq ? set_label(cq->context, cq->handle, label) : EINVAL;
}

int xrocedv_set_mr_label(struct ibv_mr *mr, const char *label)
{
	return mr ? set_label(mr->context, mr->handle, label) : EINVAL;
}

int xrocedv_set_srq_label(struct ibv_srq *srq, const char *label)
{
	return srq ? set_label(srq->context, srq->handle, label) : EINVAL;
}
