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

/* If @rule->flow.saddr is unspecified, the routing table chooses it. */
int xroce_backup_add(const struct xroce_backup_rule *rule, struct netlink_ext_ack *extack);
/* Only those fields of @rule->flow that are set must match. */
int xroce_backup_del(const struct xroce_backup_rule *rule, struct netlink_ext_ack *extack);

/* Starts or stops the QP's backup, as the rules now say. Needs the runner's lock. */
void xroce_backup_update(struct xroce_runner *runner);

#endif
