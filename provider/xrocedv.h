/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What xroce offers beyond the standard verbs. Link with -lxroce. */
#ifndef PROVIDER_XROCEDV_H
#define PROVIDER_XROCEDV_H

#include <stdbool.h>
#include <infiniband/verbs.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether @device, from ibv_get_device_list(), is an xroce device. */
bool xrocedv_is_supported(struct ibv_device *device);

#ifdef __cplusplus
}
#endif

#endif
