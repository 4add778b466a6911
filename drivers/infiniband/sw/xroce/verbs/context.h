/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Creates and destroys contexts, protection domains and XRC domains. */
#ifndef XROCE_VERBS_CONTEXT_H
#define XROCE_VERBS_CONTEXT_H

#include <rdma/ib_verbs.h>

extern const struct ib_device_ops xroce_context_ops;

#endif
