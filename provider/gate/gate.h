/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The verbs as a program calls them. A call that is to fail ends here, before it can change
 * anything: by an injection rule, under `xroce check --fail-each`, or because the device's profile
 * lacks it. The provider and the checker call each other's verbs directly, so only the program's
 * own calls count.
 */
#ifndef XROCE_PROVIDER_GATE_GATE_H
#define XROCE_PROVIDER_GATE_GATE_H

#include "../objects.h"

struct setting {
	const char *name;
	size_t offset;
};

#define SETTING(name)	((struct setting){ #name, offsetof(struct xroce_profile, name) })

static inline const struct verbs_context_ops *inner(struct ibv_context *context)
{
	return &xroce_context(context)->inner;
}

static inline int by_rule(struct ibv_context *context, enum xroce_verb verb,
			  const struct ibv_qp *qp)
{
	const __u8 *injected = &xroce_context(context)->page->injected[verb];

	return __atomic_load_n(injected, __ATOMIC_RELAXED) ? xroce_inject(context, verb, qp) : 0;
}

/*
 * Each of these three returns the errno with which a call is to fail, which it also sets, or 0.
 * Every control verb calls the first, whose @qp may be NULL.
 */
int failure(struct ibv_context *context, enum xroce_verb verb, const struct ibv_qp *qp);
int lacks(struct ibv_context *context, struct setting feature);
int has_none(struct ibv_context *context, struct setting limit, const char *objects);

/* Returns @object, which a verb has made unless the device had reached @limit. */
void *made(struct ibv_context *context, void *object, struct setting limit);

#endif
