/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The table of `xroce backup` rules, which the transmit path reads. Each rule gives the reliable
 * connections to one peer address a second path. port/backup.c fills the table.
 */
#ifndef XROCE_NET_BACKUP_H
#define XROCE_NET_BACKUP_H

#include "device/device.h"
#include "transport/batch.h"

struct xroce_backup_rule {
	struct xroce_dev *dev;
	struct in6_addr peer;
	struct xroce_flow flow;	/* the backup path */
};

/* Adds a copy of @rule. Returns -EEXIST if its device has a rule for that peer. */
int xroce_backup_insert(const struct xroce_backup_rule *rule);
/* Only those fields of @rule->flow that are set must match. Returns -ENOENT if no rule does. */
int xroce_backup_remove(const struct xroce_backup_rule *rule);
/* Removes the rules of a device that has no QPs any more. */
void xroce_backup_remove_all(struct xroce_dev *dev);

/* Calls @visit for each rule from number *@next on, until it fails. */
int xroce_backup_for_each(long *next, int (*visit)(const struct xroce_backup_rule *rule, void *arg),
			  void *arg);

/* The remaining functions need RCU. */

/* Returns the backup path for a connection whose own path is @flow, or NULL. */
const struct xroce_flow *xroce_backup_find(const struct xroce_dev *dev,
					   const struct xroce_flow *flow);

/* Rules remember the MAC addresses that connections have resolved, for net/dmac.h. */
void xroce_backup_note_mac(const struct xroce_dev *dev, const struct in6_addr *addr, const u8 *mac);
bool xroce_backup_known_mac(const struct xroce_dev *dev, const struct in6_addr *addr, u8 *mac);

/*
 * The connection manager always uses a connection's first path, which may be cut. If @batch,
 * which is from QP1, is a DREQ or DREP to a peer that has a backup, this returns the backup path.
 */
const struct xroce_flow *xroce_backup_for_disconnect(struct xroce_dev *dev,
						     const struct xroce_batch *batch);

#endif
