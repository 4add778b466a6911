/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The driver's own uverbs methods, which uapi/rdma/xroce-abi.h describes. */
#ifndef XROCE_VERBS_IOCTL_H
#define XROCE_VERBS_IOCTL_H

#include <rdma/uverbs_ioctl.h>

extern const struct uapi_definition xroce_ioctl_definitions[];

#endif
