/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Driver data, read and written so that both sides of the ABI can grow. */
#ifndef XROCE_VERBS_UDATA_H
#define XROCE_VERBS_UDATA_H

#include <rdma/uverbs_ioctl.h>
#include <uapi/rdma/xroce-abi.h>

#include "inject/injector.h"

/* Fields that an older provider did not send are zero. Those that a newer one adds must be zero. */
static inline int xroce_udata_read(struct ib_udata *udata, void *request, size_t size)
{
	int err = copy_struct_from_user(request, size, udata->inbuf, udata->inlen);

	return err == -E2BIG ? -EOPNOTSUPP : err;
}

/* Checks the driver data of a command that defines none: it must be all zeros. */
static inline int xroce_udata_none(struct ib_udata *udata)
{
	return !udata || check_zeroed_user(udata->inbuf, udata->inlen) > 0 ? 0 : -EOPNOTSUPP;
}

static inline int xroce_udata_write(struct ib_udata *udata, void *response, size_t size)
{
	return udata->outlen < size ? -EINVAL : ib_copy_to_udata(udata, response, size);
}

static inline struct ib_ucontext *xroce_udata_context(struct ib_udata *udata)
{
	return rdma_udata_to_uverbs_attr_bundle(udata)->context;
}

/* Asks the injection rules about a kernel user's call. For a process, the provider has asked. */
static inline int xroce_inject_unless_user(struct ib_device *ibdev, enum xroce_verb verb,
					   const struct ib_udata *udata)
{
	return udata ? 0 : xroce_inject_kernel_call(ibdev, verb, NULL);
}

#endif
