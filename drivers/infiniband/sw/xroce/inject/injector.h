/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Applies a device's injection rules to its packets, local ones too. While the device has rules,
 * the injector is its packet hook: see net/hook.h.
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

/* These do what xroce_inject_rules_add() and _clear() do, and set or remove the hook. */
int xroce_injector_add(struct xroce_dev *dev, struct xroce_inject_rule *rule);
void xroce_injector_clear(struct xroce_dev *dev, u32 port, u32 qpn);

#endif
