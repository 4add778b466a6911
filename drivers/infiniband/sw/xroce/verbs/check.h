/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The ioctl methods with which `xroce check` does what a process cannot do by itself. */
#ifndef XROCE_VERBS_CHECK_H
#define XROCE_VERBS_CHECK_H

#include <rdma/uverbs_ioctl.h>

extern const struct uapi_definition xroce_check_definitions[];

#endif
