/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The handlers of the netlink commands. family.c finds and holds the device for those that take
 * one.
 */
#ifndef XROCE_NETLINK_COMMAND_H
#define XROCE_NETLINK_COMMAND_H

#include <net/genetlink.h>

#include "net/runner.h"

extern struct genl_family xroce_genl_family;

/* When these return NULL, they put the cause in @info. The caller puts a device or interface. */
struct xroce_dev *xroce_genl_device(const struct genl_info *info);
struct xroce_port *xroce_genl_port(struct xroce_dev *dev, struct genl_info *info);
struct net_device *xroce_genl_netdev(const struct nlattr *attr, struct genl_info *info);

/* Visits the QP that @info names. Returns 0, or -ENOENT with the cause in @info. */
int xroce_genl_visit_qp(struct xroce_dev *dev, struct genl_info *info, xroce_visit_fn visit,
			void *arg);
/* Blames the attribute @type for @cause, and returns -EINVAL. */
int xroce_genl_refuse(struct genl_info *info, int type, const char *cause);
/* Sets the error message "QP <number> @cause", and returns -EINVAL. */
int xroce_genl_refuse_qp(struct genl_info *info, const char *cause);

/* port.c */
int xroce_genl_port_set(struct xroce_dev *dev, struct genl_info *info);
int xroce_genl_port_attach(struct xroce_dev *dev, struct genl_info *info);

/* path.c */
int xroce_genl_migrate(struct xroce_dev *dev, struct genl_info *info);
int xroce_genl_armed_get(struct xroce_dev *dev, struct genl_info *info);
int xroce_genl_backup_add(struct xroce_dev *dev, struct genl_info *info);
int xroce_genl_backup_del(struct xroce_dev *dev, struct genl_info *info);
int xroce_genl_backup_dump(struct sk_buff *msg, struct netlink_callback *cb);

/* rule.c */
int xroce_genl_rule_add(struct xroce_dev *dev, struct genl_info *info);
int xroce_genl_rule_clear(struct xroce_dev *dev, struct genl_info *info);

/* fail.c */
int xroce_genl_fail(struct xroce_dev *dev, struct genl_info *info);

/* status.c */
int xroce_genl_status_dump(struct sk_buff *msg, struct netlink_callback *cb);

/* watch.c */
int xroce_genl_watch(struct sk_buff *skb, struct genl_info *info);

#endif
