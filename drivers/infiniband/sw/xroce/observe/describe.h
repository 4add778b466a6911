/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Describes objects for dumps and notices. Anyone may read those, so they have no key, memory
 * address or pointer.
 */
#ifndef XROCE_OBSERVE_DESCRIBE_H
#define XROCE_OBSERVE_DESCRIBE_H

#include "inject/rule.h"
#include "object/hca.h"
#include "observe/details.h"
#include "transport/association.h"

/* Needs the registry's lock. */
void xroce_describe(struct xroce_details *details, struct xroce_restrack *restrack);

/* Needs the association's lock. */
void xroce_describe_path(struct xroce_details *details,
			 const struct xroce_association *association, u32 slot);
void xroce_describe_flow(struct xroce_details *details, const struct xroce_flow *flow);

/* Adds the object's label, and that of @pd unless @pd is NULL. */
void xroce_describe_labels(struct xroce_details *details, const struct xroce_restrack *restrack,
			   const struct ib_pd *pd);

/*
 * Adds the attributes that name the object's owners, with PIDs as @ns sees them. @source is the
 * object's event source, or NULL. Returns 0 or -EMSGSIZE.
 */
int xroce_put_owners(struct sk_buff *msg, const struct xroce_restrack *restrack,
		     const struct xroce_event_source *source, struct pid_namespace *ns);

/* @pid is that of the rule's process, if it has one. */
void xroce_describe_rule(struct xroce_details *details, const struct xroce_inject_rule *rule,
			 pid_t pid);

#endif
