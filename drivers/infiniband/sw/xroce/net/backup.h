/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A device's `xroce backup` rules. Each gives the connections to one peer address a second path,
 * or is automatic, and covers all other peers. port/backup.c fills the list.
 */
#ifndef XROCE_NET_BACKUP_H
#define XROCE_NET_BACKUP_H

#include "device/device.h"
#include "wire/frame.h"

struct xroce_backup_rule {
	struct in6_addr peer;	/* unspecified in the automatic rule */
	struct xroce_flow flow;	/* the backup path; zeroed in the automatic rule */
	bool balance;
};

static inline bool xroce_rule_is_auto(const struct xroce_backup_rule *rule)
{
	return ipv6_addr_any(&rule->peer);
}

/* Adds a copy of @rule. Returns -EEXIST if the device has a rule for that peer. */
int xroce_backup_insert(struct xroce_dev *dev, const struct xroce_backup_rule *rule);
/* Only those fields of @rule->flow that are set must match. Returns -ENOENT if no rule does. */
int xroce_backup_remove(struct xroce_dev *dev, const struct xroce_backup_rule *rule);
/* Removes the rules of a device that has no QPs any more. */
void xroce_backup_remove_all(struct xroce_dev *dev);

/* Calls @visit for each rule of any device from number *@next on, until it fails. */
int xroce_backup_for_each(long *next,
			  int (*visit)(const struct xroce_dev *dev,
				       const struct xroce_backup_rule *rule, void *arg),
			  void *arg);

/* Returns the rule for a connection whose own path is @flow, or NULL. Needs RCU. */
const struct xroce_backup_rule *xroce_backup_find(const struct xroce_dev *dev,
						  const struct xroce_flow *flow);

#endif
