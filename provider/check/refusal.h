/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Finds out why the kernel has refused a verb, since it gives only an errno. Each function leaves
 * the reason in xroce_refusal, if it is the program's fault, and then returns an errno.
 */
#ifndef XROCE_PROVIDER_CHECK_REFUSAL_H
#define XROCE_PROVIDER_CHECK_REFUSAL_H

#include "model.h"

/* A device that has gone has no limits, so that nothing is blamed on the program. */
struct ibv_device_attr limits_of(struct ibv_context *context);
/* Refuses a @value of the argument @name outside @min to @max. @limit names the maximum. */
int explain_size(const char *name, int64_t value, int64_t min, int64_t max, const char *limit);
/* A GID that has worked may go with its address or its link, which is no fault either. */
void note_address(const struct ibv_ah_attr *av);
int explain_address(struct ibv_context *context, const struct ibv_ah_attr *av, const char *name);
int explain_registration(struct ibv_context *context, const void *address, size_t length,
			 uint64_t iova, int access, int err);
int explain_rights(int access);
/* These two go by errno, which they keep. */
void explain_dmabuf(uint64_t offset, size_t length, uint64_t iova, int fd, int access);
void explain_handle(const char *kind, uint32_t handle);
int explain_queues(struct ibv_context *context, const struct ibv_qp_init_attr_ex *attr);
/* These are the limits that no verb reports. */
int explain_wqe_size(struct ibv_context *context, const struct ibv_qp_cap *cap);
/* @from is the QP's state. */
int explain_modify(const struct checked_qp *qp, const struct ibv_qp_attr *from,
		   const struct ibv_qp_attr *attr, int mask);

/* Reports the refusal, if there is one, and returns @err. It takes the lock. @ibv may be NULL. */
int report_if_refused(const char *verb, const void *ibv, int err);

#endif
