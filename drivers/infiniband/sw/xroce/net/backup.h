/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The rules of `xroce backup`. Each gives the reliable connections to one peer
 * address a second path, as transport/backup.h describes.
 */
#ifndef XROCE_NET_BACKUP_H
#define XROCE_NET_BACKUP_H

#include <linux/netlink.h>

#include "net/runner.h"

struct xroce_backup_rule {
	struct xroce_dev *dev;
	struct in6_addr peer;
	struct xroce_flow flow;
};

/* With @rule->flow.saddr unspecified, the routing table chooses it. */
int xroce_backup_add(const struct xroce_backup_rule *rule, struct netlink_ext_ack *extack);
/* Of @rule->flow, only the fields that are set must match. */
int xroce_backup_del(const struct xroce_backup_rule *rule, struct netlink_ext_ack *extack);
/* For a device that has no QPs any more. */
void xroce_backup_del_all(struct xroce_dev *dev);

/* Calls @visit for each rule from number *@next on, until it fails. */
int xroce_backup_for_each(long *next, int (*visit)(const struct xroce_backup_rule *rule, void *arg),
			  void *arg);

/* Starts or stops the QP's backup, as the rules now say. Under its runner's lock. */
void xroce_backup_update(struct xroce_runner *runner);

/* Finds the link address that connections have had for an address of some rule. Under RCU. */
bool xroce_backup_known_mac(const struct xroce_dev *dev, const struct in6_addr *addr, u8 *mac);

/*
 * The connection manager keeps to a connection's first path, which may be cut.
 * Returns the backup's flow if @batch, from QP1, ends a connection to a peer
 * that has one. Under RCU.
 */
const struct xroce_flow *xroce_backup_for_disconnect(struct xroce_dev *dev,
						     const struct xroce_batch *batch);

#endif
