// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "../check/check.h"
#include "gate.h"

/* The device's count of refused objects when this thread's call began. */
static __thread uint32_t exhaustions;

int failure(struct ibv_context *context, enum xroce_verb verb, const struct ibv_qp *qp)
{
	int err = by_rule(context, verb, qp);

	if (!err && xroce_context(context)->checked)
		err = xroce_check_call(verb);
	exhaustions = xroce_acquire(&xroce_context(context)->page->exhaustions);
	if (err)
		errno = err;
	return err;
}

static uint64_t value_of(struct ibv_context *context, struct setting setting)
{
	return *(const __u64 *)((const char *)xroce_profile(context) + setting.offset);
}

static int refuse(struct ibv_context *context, int err, const char *what)
{
	if (xroce_context(context)->checked)
		xroce_check_limit("%s (profile %s) has no %s", context->device->name,
				  xroce_profile(context)->name, what);
	errno = err;
	return err;
}

int lacks(struct ibv_context *context, struct setting feature)
{
	int err = value_of(context, feature);

	return err ? refuse(context, err, feature.name) : 0;
}

int has_none(struct ibv_context *context, struct setting limit, const char *objects)
{
	return value_of(context, limit) ? 0 : refuse(context, EOPNOTSUPP, objects);
}

void *made(struct ibv_context *context, void *object, struct setting limit)
{
	if (!object && xroce_context(context)->checked &&
	    exhaustions != xroce_acquire(&xroce_context(context)->page->exhaustions))
		xroce_check_limit("%s (profile %s) has reached its %s of %llu",
				  context->device->name, xroce_profile(context)->name, limit.name,
				  (unsigned long long)value_of(context, limit));
	return object;
}

int xroce_gate_open(struct ibv_context *context, bool imported)
{
	return failure(context, imported ? XROCE_VERB_IMPORT_DEVICE : XROCE_VERB_OPEN_DEVICE, NULL);
}
