/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A device's injection rules, and the hooks by which they act. Each hook is in place only while a
 * rule needs it: that of packets (net/hook.h), that of work requests (object/hca.h), and a flag for
 * each verb in the device's page.
 */
#ifndef XROCE_INJECT_INJECTOR_H
#define XROCE_INJECT_INJECTOR_H

#include "inject/delay.h"
#include "inject/rule.h"

struct xroce_injector {
	struct xroce_dev *dev;
	struct xroce_inject_rules rules;
	struct xroce_delay_line delayed;
};

int xroce_injector_create(struct xroce_dev *dev);
/* Call it once nothing can send or receive on the device. The device need not have an injector. */
void xroce_injector_destroy(struct xroce_dev *dev);

/* These do what xroce_inject_rules_add() and _clear() do, and set or remove the hooks. */
int xroce_injector_add(struct xroce_dev *dev, struct xroce_inject_rule *rule);
void xroce_injector_clear(struct xroce_dev *dev, const struct xroce_inject_target *target);

/* Returns all that a rule can name @runner by, except the port. @runner may be NULL. */
struct xroce_inject_target xroce_inject_identify(const struct xroce_runner *runner, u32 qpn);

/* Returns 0, or the negative errno with which a call is to fail. @runner may be NULL. */
int xroce_inject_call(struct xroce_dev *dev, enum xroce_verb verb,
		      const struct xroce_runner *runner);

/* The same for the call of a kernel user, in any context. */
static inline int xroce_inject_kernel_call(struct ib_device *ibdev, enum xroce_verb verb,
					   const struct xroce_runner *runner)
{
	struct xroce_dev *dev = to_xroce_dev(ibdev);

	if (likely(!READ_ONCE(dev->hca.page->injected[verb])))
		return 0;
	/* Nothing would bring QP1 back, and ib_drain_qp() must not fail to post. */
	if (runner && (runner->qp.type == IB_QPT_GSI || data_race(runner->qp.state) == IB_QPS_ERR))
		return 0;
	return xroce_inject_call(dev, verb, runner);
}

#endif
