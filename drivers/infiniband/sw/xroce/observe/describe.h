/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What dumps and notices say of an object. Anyone may read it: no key, address or pointer. */
#ifndef XROCE_OBSERVE_DESCRIBE_H
#define XROCE_OBSERVE_DESCRIBE_H

#include "object/hca.h"
#include "observe/details.h"

/* Under the registry's lock. */
void xroce_describe(struct xroce_details *details, struct xroce_restrack *restrack);

/* Its label, and that of @pd unless that is NULL. */
void xroce_describe_labels(struct xroce_details *details, const struct xroce_restrack *restrack,
			   const struct ib_pd *pd);

/*
 * Adds the attributes that say whose it is, with PIDs as @ns has them. @source is the
 * object's, or NULL. Returns 0 or -EMSGSIZE.
 */
int xroce_put_owners(struct sk_buff *msg, const struct xroce_restrack *restrack,
		     const struct xroce_event_source *source, struct pid_namespace *ns);

#endif
