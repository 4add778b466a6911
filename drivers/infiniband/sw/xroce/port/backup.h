/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Adds and deletes the rules of `xroce backup`, and applies them to QPs. transport/backup.h
 * describes what a QP then does.
 */
#ifndef XROCE_PORT_BACKUP_H
#define XROCE_PORT_BACKUP_H

#include <linux/netlink.h>

#include "net/backup.h"
#include "net/runner.h"

/* If a rule that names a path has no source address, the routing table chooses one. */
int xroce_backup_add(struct xroce_dev *dev, struct xroce_backup_rule *rule,
		     struct netlink_ext_ack *extack);
/* Only those fields of @rule->flow that are set must match. */
int xroce_backup_del(struct xroce_dev *dev, const struct xroce_backup_rule *rule,
		     struct netlink_ext_ack *extack);

/*
 * Gives the QP a backup if the rules now say so, or has the two paths that its program has loaded
 * checked. Needs the runner's lock. Returns true if the QP needs a poll.
 */
bool xroce_backup_update(struct xroce_runner *runner);

#endif
