/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The objects that only group others: contexts, protection domains and XRC domains. */
#ifndef XROCE_OBJECT_DOMAIN_H
#define XROCE_OBJECT_DOMAIN_H

#include "object/hca.h"

struct xroce_context {
	struct ib_ucontext ibcontext;
	struct xroce_restrack restrack;
	/* These are only for dumps. The provider reports its domains, which are its own affair. */
	atomic_t imports;
	atomic_t dm_bytes;
	atomic_t parent_domains;
	atomic_t thread_domains;
};

struct xroce_pd {
	struct ib_pd ibpd;
	const struct ib_ucontext *context;	/* NULL for a kernel user */
	struct xroce_restrack restrack;
};

struct xroce_xrcd {
	struct ib_xrcd ibxrcd;
	struct xroce_restrack restrack;
	/* Raises no events; its listeners show who has it open. */
	struct xroce_event_source users;
};

#define to_xroce_context(context)	container_of_const(context, struct xroce_context, ibcontext)
#define to_xroce_pd(pd)			container_of_const(pd, struct xroce_pd, ibpd)
#define to_xroce_xrcd(xrcd)		container_of_const(xrcd, struct xroce_xrcd, ibxrcd)

#endif
